package io.warrenmq.deployment.channels;

import static io.warrenmq.deployment.channels.portable.Apps.app;
import static io.warrenmq.deployment.channels.portable.Apps.await;
import static io.warrenmq.deployment.channels.portable.Apps.awaitDrained;
import static io.warrenmq.deployment.channels.portable.Apps.eventually;
import static io.warrenmq.deployment.channels.portable.Apps.hold;
import static io.warrenmq.deployment.channels.portable.Apps.stats;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.eclipse.microprofile.reactive.messaging.Acknowledgment.Strategy.POST_PROCESSING;

import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.mutiny.Multi;
import io.smallrye.reactive.messaging.MutinyEmitter;
import io.smallrye.reactive.messaging.annotations.Blocking;
import io.warrenmq.IncomingMetadata;
import io.warrenmq.KeyOutcome;
import io.warrenmq.MessageState;
import io.warrenmq.MessageView;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.QueueFullException;
import io.warrenmq.TestClock;
import io.warrenmq.Warren;
import io.warrenmq.WarrenException;
import io.warrenmq.deployment.channels.portable.Seen;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.eclipse.microprofile.reactive.messaging.Acknowledgment;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.eclipse.microprofile.reactive.messaging.Outgoing;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class RetriesAndLeasesTest {
  @RegisterExtension
  static final QuarkusUnitTest APP =
      app("""
              quarkus.warren.defaults.backoff.jitter=0
              quarkus.warren.queues.always.max-attempts=4
              quarkus.warren.queues.poisoned.max-attempts=2
              quarkus.warren.queues.poisoned.backoff.initial=10ms
              quarkus.warren.queues.grouped.backoff.initial=200ms
              quarkus.warren.queues.extended.visibility-timeout=30s
              quarkus.warren.queues.kept.visibility-timeout=30s
              quarkus.warren.queues.stuck.visibility-timeout=1s
              quarkus.warren.queues.stuck.backoff.initial=10ms
              quarkus.warren.queues.flooded.max-length=5
              quarkus.warren.queues.inflated.max-attempts=1
              quarkus.warren.max-message-size=64K
              mp.messaging.incoming.buffered.concurrency=2
              quarkus.warren.queues.narrow.max-length=2
              quarkus.warren.queues.ten.max-length=10
              smallrye.messaging.worker.single.max-concurrency=1
              mp.messaging.incoming.grouped.concurrency=2
              mp.messaging.incoming.stuck.concurrency=2
              """)
          .setLogRecordPredicate(line -> line.getThrown() != null)
          .assertLogRecords(
              records ->
                  assertThat(records)
                      .filteredOn(
                          line -> line.getMessage().contains("is cut off, since its lease lapsed"))
                      .anyMatch(
                          line ->
                              Stream.of(line.getThrown().getStackTrace())
                                  .anyMatch(frame -> frame.getMethodName().equals("stuck"))));

  private static final CountDownLatch STUCK = new CountDownLatch(1);
  private static final CountDownLatch BUFFERED = new CountDownLatch(1);

  @Inject Seen seen;
  @Inject Warren warren;
  @Inject TestClock clock;

  @Inject
  @Channel("ten")
  MutinyEmitter<Integer> ten;

  @AfterEach
  void returnToRealTime() {
    clock.reset();
  }

  private void send(String queue, String payload, String group) {
    await(warren.queue(queue).send(payload, OutgoingMetadata.builder().withGroup(group).build()));
  }

  private Message<?> held(String name, int count) {
    return (Message<?>) seen.await(name, count).get(count - 1);
  }

  private static IncomingMetadata metadata(Message<?> message) {
    return message.getMetadata(IncomingMetadata.class).orElseThrow();
  }

  @Test
  void fourAttemptsFollowTheBackoffAndLeaveOneDeadLetterWithTheCause() {
    clock.freeze();
    await(warren.queue("always").send("x"));
    int attempts = 1;
    for (int seconds : new int[] {1, 2, 4}) {
      seen.await("always", attempts);
      eventually().until(() -> stats("always").delayed() == 1);
      clock.advance(ofSeconds(seconds).minusMillis(1));
      assertThat(seen.now("always")).hasSize(attempts++);
      clock.advance(ofMillis(1));
    }

    eventually().until(() -> stats("always").dead() == 1);
    assertThat(seen.now("always")).containsExactly(1, 2, 3, 4);
    MessageView dead = await(warren.queue("always").browse(MessageState.DEAD).toUni());
    assertThat(dead.lastFailure().orElseThrow()).contains("mail server is down");
  }

  @Test
  void theMessageThatBreaksAStreamRunsOutOfAttempts() {
    await(warren.queue("poisoned").send("poison"));
    await(warren.queue("poisoned").send("healthy"));

    eventually().until(() -> stats("poisoned").dead() == 1 && stats("survivors").ready() == 1);
    assertThat(await(warren.queue("poisoned").browse(MessageState.DEAD).toUni()).body())
        .asString(UTF_8)
        .isEqualTo("poison");
  }

  @Test
  void aGroupKeepsItsOrderAcrossARetryWhileOthersGoOn() {
    clock.freeze();
    List.of("A", "B", "C").forEach(payload -> send("grouped", payload, "one"));
    seen.await("grouped", 1);
    send("grouped", "other", "two");
    seen.await("grouped", 2);
    eventually().until(() -> stats("grouped").inFlight() == 0);
    clock.advance(ofSeconds(1));

    assertThat(seen.await("grouped", 5)).containsExactly("A", "other", "A", "B", "C");
  }

  @Test
  void aLeaseThatIsExtendedCarriesALongJob() {
    clock.freeze();
    await(warren.queue("extended").send("x"));
    Message<?> job = held("extended", 1);
    await(metadata(job).extendLease(ofMinutes(6)));
    clock.advance(ofMinutes(5));
    job.ack();

    awaitDrained("extended");
    assertThat(seen.now("extended")).hasSize(1);
    assertThatThrownBy(() -> await(metadata(job).extendLease(ofMinutes(1))))
        .isInstanceOf(WarrenException.class);
  }

  @Test
  void anAckAfterTheLapseDoesNotSettleTheRetry() {
    await(warren.queue("kept").send("x"));
    Message<?> first = held("kept", 1);
    clock.advance(ofSeconds(31));
    Message<?> second = held("kept", 2);
    first.ack();

    assertThat(metadata(second).getAttempt()).isEqualTo(2);
    assertThat(stats("kept").inFlight()).isEqualTo(1);
    second.ack();
    awaitDrained("kept");
  }

  @Test
  void aLapseInterruptsTheHandlerAndItsGroupWaitsUntilItHasEnded() {
    send("stuck", "A", "one");
    send("stuck", "B", "one");

    assertThat(seen.await("stuck", 2)).containsExactly("A1", "interrupted");
    eventually().during(ofMillis(300)).until(() -> seen.now("stuck").size() == 2);
    STUCK.countDown();
    assertThat(seen.await("stuck", 4)).containsExactly("A1", "interrupted", "A2", "B1");
  }

  @Test
  void anEndlessProducerIsAskedForNoMoreAtAFullQueue() {
    await(warren.queue("flood").send("go"));
    seen.await("flood", 500);

    eventually().during(ofMillis(300)).until(() -> seen.now("flood").size() <= 1024 + 5 + 2);
    assertThat(stats("flooded").ready()).isEqualTo(5);
    seen.add("flood ends", true);
    eventually()
        .until(
            () -> {
              await(warren.queue("flooded").purge(MessageState.READY));
              return stats("flood").inFlight() == 0;
            });
  }

  @Test
  void anOutputThatCanNeverBeSentNacksItsInputAndTheMethodGoesOn() {
    await(warren.queue("inflated").send(100_000));
    await(warren.queue("inflated").send(1));

    eventually().until(() -> stats("inflated").dead() == 1 && stats("blobs").ready() == 1);
    MessageView dead = await(warren.queue("inflated").browse(MessageState.DEAD).toUni());
    assertThat(dead.lastFailure().orElseThrow()).contains("MessageTooLargeException");
  }

  @Test
  void aMessageThatWaitsForAWorkerCanStillBeCancelled() {
    await(warren.queue("buffered").send("first"));
    seen.await("buffered", 1);
    await(warren.queue("buffered").send("second", OutgoingMetadata.builder().withKey("k").build()));
    await(warren.queue("buffered").send("third"));
    eventually().during(ofMillis(100)).until(() -> stats("buffered").inFlight() == 1);

    assertThat(await(warren.queue("buffered").cancel("k"))).isEqualTo(KeyOutcome.DONE);
    BUFFERED.countDown();
    assertThat(seen.await("buffered", 2)).containsExactly("first", "third");
  }

  @Test
  void aFullQueueFailsAnEmitterPromptlyAndLaterSendsWork() {
    IntStream.range(0, 10).forEach(ten::sendAndAwait);

    assertThatThrownBy(() -> ten.sendAndAwait(11)).isInstanceOf(QueueFullException.class);
    await(warren.queue("ten").purge(MessageState.READY));
    ten.sendAndAwait(12);
    assertThat(stats("ten").ready()).isEqualTo(1);
  }

  @Test
  void aMethodWaitsAtAFullQueueAndSpendsNoAttempt() {
    await(warren.queue("narrow").pause());
    IntStream.range(0, 5).forEach(number -> await(warren.queue("wide").send(number)));
    seen.await("wide", 5);
    eventually().during(ofMillis(100)).until(() -> stats("wide").inFlight() == 3);
    clock.advance(ofHours(2));
    await(warren.queue("narrow").resume());

    assertThat(seen.await("narrow", 5)).containsExactly(0, 1, 2, 3, 4);
    awaitDrained("wide");
    assertThat(seen.now("wide")).containsExactly(1, 1, 1, 1, 1);
  }

  @ApplicationScoped
  static class Handlers {
    @Inject Seen seen;

    @Incoming("always")
    void always(String ignored, IncomingMetadata metadata) {
      seen.add("always", metadata.getAttempt());
      throw new IllegalStateException("mail server is down");
    }

    @Incoming("poisoned")
    @Outgoing("survivors")
    Multi<Message<String>> poisoned(Multi<Message<String>> messages) {
      return messages.invoke(message -> assertThat(message.getPayload()).isEqualTo("healthy"));
    }

    @Incoming("grouped")
    void grouped(String payload, IncomingMetadata metadata) {
      seen.add("grouped", payload);
      if (payload.equals("A") && metadata.getAttempt() == 1) {
        throw new IllegalStateException();
      }
    }

    @Incoming("extended")
    @Incoming("kept")
    CompletionStage<Void> keep(Message<String> message) {
      seen.add(metadata(message).getQueue(), message);
      return completedFuture(null);
    }

    @Incoming("stuck")
    void stuck(String payload, IncomingMetadata metadata) {
      seen.add("stuck", payload + metadata.getAttempt());
      try {
        STUCK.await();
      } catch (InterruptedException e) {
        seen.add("stuck", "interrupted");
        hold(STUCK);
      }
    }

    @Incoming("flood")
    @Outgoing("flooded")
    @Acknowledgment(POST_PROCESSING)
    Multi<Integer> flood(String ignored) {
      return Multi.createFrom()
          .range(0, Integer.MAX_VALUE)
          .select()
          .first(number -> seen.now("flood ends").isEmpty())
          .invoke(number -> seen.add("flood", number));
    }

    @Incoming("inflated")
    @Outgoing("blobs")
    byte[] inflate(Integer size) {
      return new byte[size];
    }

    @Incoming("buffered")
    @Blocking(value = "single")
    void buffered(String payload) {
      seen.add("buffered", payload);
      hold(BUFFERED);
    }

    @Incoming("wide")
    @Outgoing("narrow")
    Integer funnel(Integer number, IncomingMetadata metadata) {
      seen.add("wide", metadata.getAttempt());
      return number;
    }

    @Incoming("narrow")
    void narrow(int number) {
      seen.add("narrow", number);
    }
  }
}
