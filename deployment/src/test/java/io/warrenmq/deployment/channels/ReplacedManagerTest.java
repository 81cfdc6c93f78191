package io.warrenmq.deployment.channels;

import static io.warrenmq.deployment.channels.portable.Apps.app;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.reactive.messaging.providers.extension.MediatorManager;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.Alternative;
import jakarta.inject.Inject;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Emitter;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ReplacedManagerTest {
  @RegisterExtension
  static final QuarkusUnitTest APP =
      app("")
          .assertException(
              failure ->
                  assertThat(failure).hasMessageContaining("[tasks] do not pass through Warren"));

  @Test
  void aChannelThatSmallRyeJoinedInMemoryAfterAllStopsStartUp() {
    fail("Start-up should have failed");
  }

  @Alternative
  @Priority(100)
  @ApplicationScoped
  static class Rival extends MediatorManager {}

  @ApplicationScoped
  static class Tasks {
    @Inject
    @Channel("tasks")
    Emitter<String> tasks;

    @Incoming("tasks")
    void task(String ignored) {}
  }
}
