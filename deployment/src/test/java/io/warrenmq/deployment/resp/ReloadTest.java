package io.warrenmq.deployment.resp;

import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.dev.console.DevConsoleManager;
import io.quarkus.test.QuarkusDevModeTest;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.logging.LogRecord;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A live reload is a graceful stop and a start, here each time with other settings. */
class ReloadTest {
  private static final String SETTINGS =
      "quarkus.warren.resp.enabled=true\nquarkus.warren.resp.port=";

  @RegisterExtension
  static final QuarkusDevModeTest APP =
      new QuarkusDevModeTest()
          .withApplicationRoot(
              jar -> jar.addAsResource(new StringAsset(SETTINGS + 0), "application.properties"))
          .setLogRecordPredicate(line -> line.getMessage().startsWith("Warren listens"));

  private static void reload(int port, String more) throws Exception {
    APP.modifyResourceFile("application.properties", old -> SETTINGS + port + "\n" + more);
    DevConsoleManager.getHotReplacementContext().doScan(true);
  }

  /** One test, since dev mode starts anew for each. */
  @Test
  void theListenerStopsAndStartsWithTheApplication() throws Exception {
    LogRecord line = APP.getLogRecords().get(0);
    String logged = line.getMessage().formatted(line.getParameters());
    assertThat(logged).startsWith("Warren listens for RESP on 127.0.0.1:");
    int port = Integer.parseInt(logged.replaceFirst(".*:", ""));

    String held = aStopAnswersWaitersAndFreesThePort(port);
    try (Client only = new Client(port)) {
      assertThat(only.call("DEQUEUE jobs")).isEqualTo(List.of(held, "held"));
      try (Client extra = new Client(port)) {
        assertThat(extra.rest()).isEqualTo("-ERR max number of clients reached\r\n");
      }
    }
    RespApp.eventually().ignoreExceptions().until(() -> ping(port).equals("+PONG"));
    aPortInUseOrTheRabbitMqBackEndStopsTheStart();
  }

  private static Object ping(int port) throws Exception {
    try (Client client = new Client(port)) {
      return client.call("PING");
    }
  }

  private static String aStopAnswersWaitersAndFreesThePort(int port) throws Exception {
    try (Client worker = new Client(port)) {
      String acked = worker.text("ENQUEUE jobs acked");
      String held = worker.text("ENQUEUE jobs held");
      worker.call("DEQUEUE jobs COUNT 2");
      worker.write("ACK jobs " + acked + "\r\nDEQUEUE jobs WAIT 600000\r\n");
      assertThat(worker.read()).isEqualTo("+OK");

      reload(port, "quarkus.warren.resp.max-connections=1");
      assertThat(worker.rest()).isEqualTo("$-1\r\n");
      return held;
    }
  }

  private static void aPortInUseOrTheRabbitMqBackEndStopsTheStart() throws Exception {
    try (ServerSocket other = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      reload(other.getLocalPort(), "");

      assertThat(DevConsoleManager.getHotReplacementContext().getDeploymentProblem())
          .hasStackTraceContaining("Cannot listen for RESP on 127.0.0.1:" + other.getLocalPort())
          .hasStackTraceContaining("quarkus.warren.resp.port");

      reload(
          0,
          "quarkus.warren.backend=rabbitmq\nquarkus.warren.rabbitmq.uris=amqp://127.0.0.1:"
              + other.getLocalPort());
      assertThat(DevConsoleManager.getHotReplacementContext().getDeploymentProblem())
          .hasStackTraceContaining(
              "quarkus.warren.resp.enabled is true; listeners need the embedded");
    }
  }
}
