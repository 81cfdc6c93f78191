package io.warrenmq.observability;

import static io.warrenmq.observability.App.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.warrenmq.observability.App.Check;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

@EnabledIfSystemProperty(named = "rabbitmq", matches = ".*", disabledReason = "Needs -Drabbitmq")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class RabbitMqIT extends OnEitherBackend {
  private final String node =
      Path.of("target", "rabbitmq-" + UUID.randomUUID()).toAbsolutePath().toString();

  @Override
  List<String> backend() throws Exception {
    return List.of(
        "quarkus.warren.backend=rabbitmq", "quarkus.warren.rabbitmq.uris=" + script("start", node));
  }

  @AfterAll
  @Override
  void stop() throws Exception {
    try {
      super.stop();
    } finally {
      script("stop", node);
    }
  }

  @Test
  void aFigureThatRabbitMqCannotGiveHasNoMeter() throws Exception {
    assertThat(app.metrics().keySet())
        .contains(of("orders", "queue_ready"))
        .noneMatch(sample -> sample.matches("warren_(store|queue_(delayed|in_flight|oldest)).*"));
  }

  @Test
  @Order(Integer.MAX_VALUE) // An outage may deliver a message twice.
  void whileRabbitMqIsAwayTheApplicationIsAliveButNotReady() throws Exception {
    script("kill", node, "1");

    Check ready = eventually().until(() -> app.health("ready"), it -> it.status().equals("DOWN"));
    assertThat(ready.data().get("reason")).asString().isNotBlank().doesNotContain("guest");
    assertThat(app.health("live")).isEqualTo(Check.UP);
    eventually()
        .untilAsserted(
            () ->
                assertThat(app.metrics())
                    .containsEntry("warren_up", 0.0)
                    .containsEntry(of("orders", "queue_ready"), Double.NaN));

    script("revive", node, "1");
    eventually().until(() -> app.health("ready"), Check.UP::equals);
    eventually().untilAsserted(() -> assertThat(app.metrics()).containsEntry("warren_up", 1.0));
  }

  private static String script(String... arguments) throws Exception {
    ProcessBuilder command = new ProcessBuilder(System.getProperty("rabbitmq.script"));
    command.command().addAll(List.of(arguments));
    Path output = Files.createTempFile(Path.of("target"), "rabbitmq", ".out");
    Path errors = Path.of(output + ".errors");
    int status =
        command.redirectOutput(output.toFile()).redirectError(errors.toFile()).start().waitFor();
    assertThat(status).as(Files.readString(errors)).isZero();
    return Files.readString(output).strip();
  }
}
