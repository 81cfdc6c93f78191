package io.warrenmq.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.warrenmq.harness.RabbitMqNode;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** SIGTERM comes while a transactional request that has sent is running, and it then rolls back. */
class StopInTransactionIT {
  @TempDir Path home;

  @Test
  void theEmbeddedBrokerHasNoMessageAfterTheRestart() {
    stopInRequest(List.of(), () -> {});
    assertNoMessageAfterRestart(List.of());
  }

  @Test
  @EnabledIfSystemProperty(named = "rabbitmq", matches = ".*", disabledReason = "Needs -Drabbitmq")
  void rabbitMqHasNoMessageAfterTheRestart() {
    try (RabbitMqNode node = new RabbitMqNode()) {
      List<String> backend = node.start();
      stopInRequest(backend, () -> awaitMessages(node, 1));
      // A send that was left behind would reach its queue only long after the restart.
      awaitMessages(node, 0);
      assertNoMessageAfterRestart(backend);
    }
  }

  private static void awaitMessages(RabbitMqNode node, long count) {
    await().atMost(Duration.ofMinutes(1)).until(node::messages, found -> found == count);
  }

  private void stopInRequest(List<String> backend, Runnable beforeStop) {
    try (App app = start(backend)) {
      var unused = app.get("/order/hang");
      app.awaitEvents("open", 1);
      beforeStop.run();
      app.stop();
      assertThat(app.events("rolling-back")).hasSize(1);
      assertThat(app.events("order")).isEmpty();
    }
  }

  private void assertNoMessageAfterRestart(List<String> backend) {
    try (App app = start(backend)) {
      assertThat(app.get("/order/commit").join()).isEqualTo("committed");
      app.until("the committed order", () -> app.events("order").contains("committed"));
      app.awaitNoBacklog();
      assertThat(app.list("rows")).containsExactly("committed");
      app.stop();
      assertThat(app.events("order")).containsExactly("committed");
    }
  }

  private App start(List<String> backend) {
    return new App(
        home,
        List.of("-Xmx128m"),
        Stream.concat(backend.stream(), Stream.of("quarkus.thread-pool.shutdown-interrupt=1s"))
            .toArray(String[]::new));
  }
}
