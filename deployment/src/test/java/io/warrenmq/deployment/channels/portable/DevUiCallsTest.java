package io.warrenmq.deployment.channels.portable;

import static io.warrenmq.deployment.channels.portable.Apps.app;
import static io.warrenmq.deployment.channels.portable.Apps.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.arc.deployment.AdditionalBeanBuildItem;
import io.quarkus.builder.BuildChainBuilder;
import io.quarkus.test.QuarkusUnitTest;
import io.warrenmq.DeadLetterException;
import io.warrenmq.runtime.devui.Overview;
import io.warrenmq.runtime.devui.WarrenJsonRpc;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What the Dev UI's pages can do on either back end. */
class DevUiCallsTest {
  private static final String QUEUE = "shown";
  private static final String EXCHANGE = "shown-events";

  @RegisterExtension
  static final QuarkusUnitTest APP =
      app("mp.messaging.incoming.shown.exchange.name=" + EXCHANGE)
          .addBuildChainCustomizer(DevUiCallsTest::addCalls);

  @Inject WarrenJsonRpc calls;

  @Test
  void theFlowCountsADeadLetterThatCanBeRedrivenAndPurged() {
    assertThat(overview().bindings())
        .singleElement()
        .satisfies(arrow -> assertThat(arrow.from().name()).isEqualTo(EXCHANGE));
    assertThat(place(EXCHANGE).type()).isEqualTo("topic");

    value(calls.send("EXCHANGE", EXCHANGE, "text", "text/plain", "", "", "any"));
    awaitDeath(1);
    assertThat(value(calls.redriveAll("QUEUE", QUEUE))).isEqualTo(1L);
    awaitDeath(2);
    assertThat(value(calls.purge("QUEUE", QUEUE, "DEAD"))).isEqualTo(1L);
    eventually().until(() -> place(QUEUE).dead() == 0);
  }

  private void awaitDeath(long inAll) {
    eventually()
        .untilAsserted(
            () -> {
              Overview.Place queue = place(QUEUE);
              assertThat(queue.totals()).containsEntry("deadLettered", inAll);
              assertThat(queue.dead()).isOne();
            });
  }

  private Overview.Place place(String name) {
    return overview().places().stream()
        .filter(place -> place.destination().name().equals(name))
        .findFirst()
        .orElseThrow();
  }

  private Overview overview() {
    return (Overview) value(calls.overview());
  }

  private static Object value(WarrenJsonRpc.Answer answer) {
    assertThat(answer.refusal()).isNull();
    return answer.value();
  }

  /** Only dev mode makes a bean of them. */
  private static void addCalls(BuildChainBuilder chain) {
    chain
        .addBuildStep(step -> step.produce(new AdditionalBeanBuildItem(WarrenJsonRpc.class)))
        .produces(AdditionalBeanBuildItem.class)
        .build();
  }

  @Singleton
  static class Handler {
    @Incoming(QUEUE)
    void refuse(String ignored) {
      throw new DeadLetterException("Never");
    }
  }
}
