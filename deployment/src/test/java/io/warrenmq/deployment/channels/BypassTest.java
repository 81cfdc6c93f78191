package io.warrenmq.deployment.channels;

import static io.warrenmq.deployment.channels.portable.Apps.app;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.mutiny.Multi;
import io.smallrye.reactive.messaging.ChannelRegistar;
import io.smallrye.reactive.messaging.ChannelRegistry;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class BypassTest {
  @RegisterExtension
  static final QuarkusUnitTest APP =
      app("")
          .assertException(
              failure ->
                  assertThat(failure)
                      .hasMessageContainingAll(
                          "'tasks'", "does not pass through the broker", "in-memory-channels"));

  @Test
  void aStreamRegisteredUnderAWarrenChannelsNameStopsStartUp() {
    fail("Start-up should have failed");
  }

  @ApplicationScoped
  static class Registrar implements ChannelRegistar {
    @Inject ChannelRegistry registry;

    @Override
    public void initialize() {
      registry.register("tasks", Multi.createFrom().item(Message.of("x")), false);
    }

    @Incoming("tasks")
    void task(String ignored) {}
  }
}
