package io.warrenmq.deployment.channels;

import static io.warrenmq.deployment.channels.portable.Apps.app;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.mutiny.Multi;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Emitter;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class PolicyInMemoryTest {
  @RegisterExtension
  static final QuarkusUnitTest APP =
      app("""
              quarkus.warren.in-memory-channels=listed
              quarkus.warren.queues.listed.max-attempts=3
              quarkus.warren.queues.jobs.max-attempts=3
              """)
          .assertException(
              failure ->
                  assertThat(failure.getMessage().lines().skip(1))
                      .singleElement()
                      .asString()
                      .contains(
                          "quarkus.warren.queues.jobs.*",
                          "mp.messaging.incoming.jobs.connector=warren"));

  @Test
  void aPolicyForAChannelThatWouldRunInMemoryStopsStartUp() {
    fail("Start-up should have failed");
  }

  @ApplicationScoped
  static class Jobs {
    @Inject
    @Channel("jobs")
    Emitter<String> emitter;

    @Inject
    @Channel("jobs")
    Multi<Message<String>> jobs;

    @Inject
    @Channel("listed")
    Emitter<String> listed;

    @Incoming("listed")
    void listed(String ignored) {}
  }
}
