package io.warrenmq.deployment.channels;

import static io.warrenmq.deployment.channels.portable.Apps.app;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import io.quarkus.test.QuarkusUnitTest;
import jakarta.enterprise.context.ApplicationScoped;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class MisspeltConnectorTest {
  @RegisterExtension
  static final QuarkusUnitTest APP =
      app("""
          mp.messaging.incoming.tasks.connector=smallrye-warren
          mp.messaging.incoming.mail.connector=waren
          """)
          .assertException(
              failure ->
                  assertThat(failure)
                      .hasMessageContainingAll(
                          "tasks.connector=smallrye-warren names no connector",
                          "mail.connector=waren names no connector; Warren's is called warren"));

  @Test
  void theBuildFailsWithTheConnectorsRealName() {
    fail("The build should have failed");
  }

  @ApplicationScoped
  static class Handler {
    @Incoming("tasks")
    @Incoming("mail")
    void handle(String ignored) {}
  }
}
