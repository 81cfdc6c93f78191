package io.warrenmq.deployment.settings;

import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.test.QuarkusUnitTest;
import jakarta.enterprise.context.ApplicationScoped;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class MisspeltQueueTest {
  @RegisterExtension
  static final QuarkusUnitTest APP =
      new QuarkusUnitTest()
          .withApplicationRoot(jar -> jar.addClass(Handler.class))
          .overrideConfigKey("quarkus.warren.queues.order-timeout.max-attempts", "3")
          .assertException(
              failure ->
                  assertThat(failure)
                      .hasStackTraceContaining("quarkus.warren.queues.order-timeout.*")
                      .hasStackTraceContaining("did you mean 'order-timeouts'?"));

  @ApplicationScoped
  static class Handler {
    @Incoming("order-timeouts")
    void handle(String payload) {}
  }

  @Test
  void settingsForAQueueOneLetterFromAChannelsStopTheStart() {
    throw new AssertionError("It started");
  }
}
