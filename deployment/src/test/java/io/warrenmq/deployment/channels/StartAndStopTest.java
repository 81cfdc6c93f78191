package io.warrenmq.deployment.channels;

import static io.warrenmq.deployment.channels.portable.Apps.app;
import static io.warrenmq.deployment.channels.portable.Apps.await;
import static io.warrenmq.deployment.channels.portable.Apps.hold;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.runtime.StartupEvent;
import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.reactive.messaging.annotations.Blocking;
import io.warrenmq.Warren;
import io.warrenmq.deployment.channels.portable.Seen;
import jakarta.annotation.PreDestroy;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.util.concurrent.CountDownLatch;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.eclipse.microprofile.reactive.messaging.Outgoing;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class StartAndStopTest {
  /** A system property, since that outlives the application and its class loader. */
  private static final String SAW_CLOSED_BEAN = StartAndStopTest.class.getName();

  @RegisterExtension
  static final QuarkusUnitTest APP =
      app("quarkus.warren.in-memory-channels=checked")
          .setAfterAllCustomizer(
              () -> assertThat(System.clearProperty(SAW_CLOSED_BEAN)).isEqualTo("false"));

  @Inject Seen seen;
  @Inject Warren warren;

  @Test
  void deliveriesBeginOnceTheApplicationHasSetItselfUp() {
    assertThat(seen.await("start", 2)).containsExactly("set up", "handled");
  }

  @Test
  void aStopWaitsForAHandlerThatWarrenFeedsThroughMemory() {
    await(warren.queue("orders").send("x"));

    assertThat(seen.await("began", 1)).containsExactly("x");
  }

  @ApplicationScoped
  static class Handlers {
    @Inject Seen seen;
    private final CountDownLatch stopping = new CountDownLatch(1);
    private final CountDownLatch closed = new CountDownLatch(1);

    void setUp(@Observes StartupEvent event, Warren warren) throws InterruptedException {
      await(warren.queue("waiting").send("x"));
      Thread.sleep(300);
      seen.add("start", "set up");
    }

    @Incoming("waiting")
    void waiting(String ignored) {
      seen.add("start", "handled");
    }

    @Incoming("orders")
    @Outgoing("checked")
    String check(String order) {
      return order;
    }

    /** Outlasts the time for which a stop waits when no handler runs. */
    @Incoming("checked")
    @Blocking
    void ship(String order) throws InterruptedException {
      seen.add("began", order);
      hold(stopping);
      System.setProperty(SAW_CLOSED_BEAN, String.valueOf(closed.await(3, SECONDS)));
    }

    void stopBegins(@Observes @Priority(1) ShutdownEvent event) {
      stopping.countDown();
    }

    @PreDestroy
    void close() {
      closed.countDown();
    }
  }
}
