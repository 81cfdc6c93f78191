package io.warrenmq.deployment.channels;

import static io.warrenmq.deployment.channels.portable.Apps.app;
import static io.warrenmq.deployment.channels.portable.Apps.await;
import static io.warrenmq.deployment.channels.portable.Apps.awaitDrained;
import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.maven.dependency.Dependency;
import io.quarkus.test.QuarkusUnitTest;
import io.warrenmq.Warren;
import io.warrenmq.deployment.channels.portable.Seen;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.List;
import kotlin.Unit;
import kotlin.coroutines.Continuation;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SuspendingHandlerTest {
  @RegisterExtension
  static final QuarkusUnitTest APP =
      app("quarkus.warren.defaults.backoff.initial=20ms")
          .setForcedDependencies(
              List.of(Dependency.of("org.jetbrains.kotlinx", "kotlinx-coroutines-jdk8", "1.10.2")));

  record Job(int number) {}

  @Inject Seen seen;
  @Inject Warren warren;

  @Test
  void aKotlinSuspendFunctionGetsItsPayloadAndItsRetry() {
    await(warren.queue("jobs").send(new Job(7)));

    assertThat(seen.await("jobs", 2)).containsExactly(new Job(7), new Job(7));
    awaitDrained("jobs");
  }

  @ApplicationScoped
  public static class Handlers {
    @Inject Seen seen;

    /** What Kotlin compiles {@code suspend fun handle(job: Job)} to. */
    @Incoming("jobs")
    public Object handle(Job job, Continuation<? super Unit> continuation) {
      seen.add("jobs", job);
      if (seen.now("jobs").size() == 1) {
        throw new IllegalStateException("first sight");
      }
      return Unit.INSTANCE;
    }
  }
}
