package io.warrenmq.observability;

import static io.warrenmq.observability.App.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.warrenmq.harness.RabbitMqNode;
import io.warrenmq.observability.App.Check;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

@EnabledIfSystemProperty(named = "rabbitmq", matches = ".*", disabledReason = "Needs -Drabbitmq")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class RabbitMqIT extends OnEitherBackend {
  private final RabbitMqNode node = new RabbitMqNode();

  @Override
  List<String> backend() {
    return node.start();
  }

  @AfterAll
  @Override
  void stop() throws Exception {
    try {
      super.stop();
    } finally {
      node.close();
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
    node.kill();

    Check ready = eventually().until(() -> app.health("ready"), it -> it.status().equals("DOWN"));
    assertThat(ready.data().get("reason")).asString().isNotBlank().doesNotContain("guest");
    assertThat(app.health("live")).isEqualTo(Check.UP);
    eventually()
        .untilAsserted(
            () ->
                assertThat(app.metrics())
                    .containsEntry("warren_up", 0.0)
                    .containsEntry(of("orders", "queue_ready"), Double.NaN));

    node.revive();
    eventually().until(() -> app.health("ready"), Check.UP::equals);
    eventually().untilAsserted(() -> assertThat(app.metrics()).containsEntry("warren_up", 1.0));
  }
}
