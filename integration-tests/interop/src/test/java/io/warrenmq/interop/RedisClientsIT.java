package io.warrenmq.interop;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("clients")
@Tag("warren")
class RedisClientsIT {
  private static final Path MANUAL = Path.of("../../docs/modules/ROOT/pages/resp.adoc");

  private static String cli(WarrenApp app, String... words) throws Exception {
    return Program.run(
        Stream.concat(
                Stream.of("redis-cli", "-h", "127.0.0.1", "-p", "" + app.respPort()),
                Stream.of(words))
            .toArray(String[]::new));
  }

  @Test
  void redisCliIsAnOperatorsConsole() throws Exception {
    WarrenApp app = WarrenApp.shared();
    String id = cli(app, "ENQUEUE", "控制台", "two wörds");

    assertThat(cli(app, "QUEUES").lines()).contains("控制台");
    assertThat(cli(app, "PEEK", "控制台", "ready").lines()).containsExactly(id, "two wörds");
    assertThat(cli(app, "-3", "DEQUEUE", "控制台").lines()).containsExactly(id, "two wörds");
    assertThat(cli(app, "--no-raw", "DEQUEUE", "控制台", "NOWAIT")).isEqualTo("(nil)");
    assertThat(cli(app, "ACK", "控制台", id)).isEqualTo("OK");
    assertThat(cli(app, "QINFO", "控制台").lines()).containsExactly("0", "0", "1", "1");
    assertThat(cli(app, "INFO")).startsWith("# nyx-queue");
  }

  @Test
  void theManualsPythonProgramRuns() throws Exception {
    String program =
        Files.readString(MANUAL)
            .replaceFirst("(?s).*?\\[source,python]\n----\n(.*?)\n----.*", "$1")
            .replace("6381", "" + WarrenApp.shared().respPort());

    assertThat(Program.run(Program.PYTHON, "-c", program)).isEqualTo("working on send the invoice");
    assertThat(cli(WarrenApp.shared(), "QLEN", "tasks")).isEqualTo("0");
  }

  @Test
  void whatWasAnsweredSurvivesAKillAndTheQueueKeepsItsPolicy() throws Exception {
    try (WarrenApp app = new WarrenApp()) {
      String acked = cli(app, "ENQUEUE", "jobs", "acked");
      String held = cli(app, "ENQUEUE", "jobs", "held");
      cli(app, "ENQUEUE", "jobs", "later", "DELAY", "3600000");
      cli(app, "DEQUEUE", "jobs", "COUNT", "2");
      assertThat(cli(app, "ACK", "jobs", acked)).isEqualTo("OK");
      app.kill();
      app.start();

      List<String> again = List.of(held, "held");
      assertThat(cli(app, "DEQUEUE", "jobs", "COUNT", "9").lines()).isEqualTo(again);
      assertThat(cli(app, "NACK", "jobs", held)).isEqualTo("OK");
      assertThat(cli(app, "DEQUEUE", "jobs", "NOWAIT").lines()).isEqualTo(again);
      assertThat(cli(app, "QLEN", "jobs")).isEqualTo("2");
    }
  }

  @Test
  void aPipelineOfRedisPyIsATransaction() throws Exception {
    String port = Integer.toString(WarrenApp.shared().respPort());
    assertThat(Program.run(Program.PYTHON, "clients/redis-py/pipeline.py", port).lines())
        .containsExactly("executed True 2", "discarded 2", "misspelt True 2", "too large True 2");
  }
}
