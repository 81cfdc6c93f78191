package io.warrenmq.deployment.channels.portable;

import static io.warrenmq.deployment.channels.portable.Apps.app;
import static io.warrenmq.deployment.channels.portable.Apps.await;
import static io.warrenmq.deployment.channels.portable.Apps.awaitDrained;
import static io.warrenmq.deployment.channels.portable.Apps.eventually;
import static io.warrenmq.deployment.channels.portable.Apps.hold;
import static io.warrenmq.deployment.channels.portable.Apps.stats;
import static java.time.Duration.ofMillis;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.mutiny.Multi;
import io.smallrye.reactive.messaging.PausableChannel;
import io.warrenmq.IncomingMetadata;
import io.warrenmq.Warren;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class CompetingConsumersTest {
  @RegisterExtension
  static final QuarkusUnitTest APP =
      app(
          """
          mp.messaging.incoming.fair.prefetch=1
          mp.messaging.incoming.parallel.concurrency=3
          mp.messaging.incoming.capped.prefetch=2
          mp.messaging.incoming.pausable.pausable=true
          mp.messaging.incoming.pausable.initially-paused=true
          mp.messaging.incoming.off.enabled=false
          """);

  private static final CountDownLatch SLOW_WORKER = new CountDownLatch(1);
  private static final CountDownLatch THREE_AT_ONCE = new CountDownLatch(3);

  @Inject Seen seen;
  @Inject Warren warren;

  @Inject
  @Channel("pausable")
  PausableChannel pausable;

  @Inject
  @Channel("pulled")
  Multi<Message<List<Integer>>> pulled;

  private void send(String queue, int count) {
    IntStream.range(0, count).forEach(number -> await(warren.queue(queue).send(number)));
  }

  @Test
  void aFastWorkerTakesAllThatASlowOneHasNoRoomFor() {
    eventually().until(() -> stats("fair").consumers() == 2);
    eventually()
        .until(
            () -> {
              send("fair", 1);
              return !seen.now("slow").isEmpty();
            });
    int before = seen.now("fast").size();
    send("fair", 20);

    seen.await("fast", before + 20);
    assertThat(seen.now("slow")).hasSize(1);
    SLOW_WORKER.countDown();
    awaitDrained("fair");
  }

  @Test
  void concurrencyRunsThatManyCallsAtOnce() {
    send("parallel", 3);

    assertThat(seen.await("parallel", 3)).containsExactlyInAnyOrder(0, 1, 2);
  }

  @Test
  void prefetchCapsWhatAHandlerLeavesUnacked() {
    send("capped", 3);
    List<Object> held = seen.await("capped", 2);

    eventually().during(ofMillis(200)).until(() -> seen.now("capped").size() == 2);
    ((Message<?>) held.get(0)).ack();
    seen.await("capped", 3).forEach(message -> ((Message<?>) message).ack());
    awaitDrained("capped");
  }

  @Test
  void aPausedOrDisabledChannelLeavesItsMessagesInTheQueue() {
    send("pausable", 2);
    send("off", 1);

    eventually().during(ofMillis(200)).until(() -> seen.now("pausable").isEmpty());
    pausable.resume();
    assertThat(seen.await("pausable", 2)).containsExactly(0, 1);
    assertThat(stats("off").ready()).isEqualTo(1);
    assertThat(seen.now("off")).isEmpty();
  }

  @Test
  void aCancelledStreamGivesBackWhatItLeftUnackedAndSpendsNoAttempt() {
    await(warren.queue("pulled").send(List.of(1)));
    await(pulled.toUni());

    Message<List<Integer>> again = await(pulled.invoke(message -> message.ack()).toUni());
    assertThat(again.getPayload()).containsExactly(1);
    assertThat(again.getMetadata(IncomingMetadata.class).orElseThrow().getAttempt()).isEqualTo(1);
    awaitDrained("pulled");
    eventually().until(() -> stats("pulled").consumers() == 0);
  }

  @ApplicationScoped
  static class Workers {
    @Inject Seen seen;

    @Incoming("fair")
    void fast(int number) {
      seen.add("fast", number);
    }

    @Incoming("fair")
    void slow(int number) {
      seen.add("slow", number);
      hold(SLOW_WORKER);
    }

    @Incoming("parallel")
    void parallel(int number) {
      THREE_AT_ONCE.countDown();
      hold(THREE_AT_ONCE);
      seen.add("parallel", number);
    }

    @Incoming("capped")
    CompletionStage<Void> keep(Message<Integer> message) {
      seen.add("capped", message);
      return completedFuture(null);
    }

    @Incoming("pausable")
    void pausable(int number) {
      seen.add("pausable", number);
    }

    @Incoming("off")
    void off(int number) {
      seen.add("off", number);
    }
  }
}
