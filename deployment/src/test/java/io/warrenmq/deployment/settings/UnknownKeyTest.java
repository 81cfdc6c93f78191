package io.warrenmq.deployment.settings;

import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.test.QuarkusUnitTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class UnknownKeyTest {
  @RegisterExtension
  static final QuarkusUnitTest APP =
      new QuarkusUnitTest()
          .withEmptyApplication()
          .overrideConfigKey("quarkus.warren.queues.order.timeouts.max-attempts", "3")
          .overrideConfigKey("quarkus.warren.queues.tasks.max-atempts", "3")
          .overrideRuntimeConfigKey("quarkus.warren.defaults.rate-limit", "fast")
          .assertException(
              failure ->
                  assertThat(failure)
                      .hasMessageContainingAll(
                          "quarkus.warren.queues.tasks.max-atempts is not a setting of Warren",
                          "did you mean quarkus.warren.queues.tasks.max-attempts?",
                          "quarkus.warren.defaults.rate-limit is 'fast'")
                      .hasMessageNotContaining("timeouts"));

  @Test
  void wrongSettingsStopTheStartEvenOfAnApplicationWithNoChannel() {
    throw new AssertionError("It started");
  }
}
