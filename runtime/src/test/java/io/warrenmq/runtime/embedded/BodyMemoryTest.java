package io.warrenmq.runtime.embedded;

import static org.assertj.core.api.Assertions.assertThat;

import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.Subscription;
import io.warrenmq.runtime.backend.WhenFull;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.backend.model.Outcome;
import io.warrenmq.runtime.backend.policy.QueuePolicy;
import io.warrenmq.runtime.backend.policy.RetryPolicy;
import io.warrenmq.runtime.embedded.journal.JournalSizes;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The bodies of all queues share one memory limit, and no queue can starve the others of it. */
class BodyMemoryTest {
  private static final JournalSizes SIZES = new JournalSizes(1 << 20, 4 << 20, 1 << 20);

  /** With this bound, a message of {@link #LARGE} is what one of 12 MB is to a heap of 128 MB. */
  private static final int BOUND = 160_000;

  private static final int LARGE = 120_000;

  private static final QueuePolicy ONE_AT_MOST =
      new QueuePolicy(RetryPolicy.DEFAULT, Duration.ofMinutes(30), null, null, null, 1, null);

  private final SteppedBroker stepped =
      new SteppedBroker(
          SteppedBroker.newDisk(),
          SIZES,
          Setup.settings(queue -> queue.equals("short") ? ONE_AT_MOST : QueuePolicy.DEFAULT),
          new ManualTime(),
          new SplittableRandom(1));

  private void limitTo(long bytes) {
    stepped.engine.bodyMemory.limitTo(bytes);
  }

  private void fill(String queue, int count, int bytes) {
    String body = "x".repeat(bytes);
    IntStream.range(0, count)
        .mapToObj(i -> Client.send(stepped.broker, queue, body))
        .toList()
        .forEach(stepped::await);
  }

  private Deque<Delivery> fillAndConsume(String queue, int count, int bytes) {
    fill(queue, count, bytes);
    return stepped.consume(queue, 256);
  }

  private void ack(Deque<Delivery> deliveries) {
    deliveries.removeFirst().settle(Outcome.ACK);
    stepped.rest();
  }

  @Test
  void queuesOfLargeMessagesTakeTurnsWithinTheBound() {
    limitTo(BOUND);
    Deque<Delivery> out = new ArrayDeque<>();
    for (int i = 0; i < 12; i++) {
      fill("q" + i, 3, LARGE);
      stepped.broker.subscribe("q" + i, 256, out::add).request(Long.MAX_VALUE);
    }
    stepped.rest();

    List<String> served = new ArrayList<>();
    while (!out.isEmpty()) {
      assertThat(out.size()).isLessThanOrEqualTo(2);
      served.add(out.getFirst().queue());
      ack(out);
    }

    assertThat(served).hasSize(36);
    assertThat(served.subList(0, 12)).doesNotHaveDuplicates();
  }

  @Test
  void theBlockedConsumersOfOneQueueLeaveRoomForAnotherQueuesLargestMessage() {
    limitTo(BOUND);
    fill("blocked", 20, LARGE / 2);
    int held = IntStream.range(0, 8).map(i -> stepped.consume("blocked", 1).size()).sum();

    assertThat(held).isEqualTo(2);
    assertThat(stepped.drain(fillAndConsume("q", 3, BOUND - 1000))).hasSize(3);
  }

  @Test
  void aFullQueueIsServedThoughTheInputsThatWaitForItHoldAllMemory() {
    limitTo(BOUND);
    fillAndConsume("input-1", 1, LARGE);
    fillAndConsume("input-2", 1, LARGE);
    Deque<Delivery> full = fillAndConsume("short", 1, LARGE);
    assertThat(full).isEmpty();

    var output =
        Client.confirmed(
            confirm ->
                stepped
                    .broker
                    .sender(Destination.queue("short"), WhenFull.WAIT)
                    .send(Client.envelope("output", Envelope.NO_METADATA), confirm));

    assertThat(stepped.drain(full)).hasSize(2).endsWith("output");
    stepped.await(output);
  }

  @Test
  void smallerMessagesPassALargeOneThatWaitsForBlockedHandlers() {
    limitTo(BOUND);
    Deque<Delivery> blocked = fillAndConsume("blocked-1", 1, LARGE);
    fillAndConsume("blocked-2", 1, LARGE);
    Deque<Delivery> waiting = fillAndConsume("waiting", 1, LARGE);

    assertThat(stepped.drain(fillAndConsume("medium", 5, 20_000))).hasSize(5);
    assertThat(stepped.drain(fillAndConsume("small", 5, 10))).hasSize(5);
    assertThat(waiting).isEmpty();
    ack(blocked);
    assertThat(waiting).hasSize(1);
  }

  @Test
  void busyQueuesOfSmallerMessagesDoNotKeepALargeOneWaiting() {
    limitTo(BOUND);
    Deque<Delivery> busy = new ArrayDeque<>();
    for (int i = 0; i < 12; i++) {
      fill("busy" + i, 10, 30_000);
      stepped.broker.subscribe("busy" + i, 1, busy::add).request(Long.MAX_VALUE);
    }
    Deque<Delivery> large = fillAndConsume("large", 1, LARGE);
    assertThat(large).isEmpty();

    IntStream.range(0, 24).forEach(i -> ack(busy));

    assertThat(large).hasSize(1);
  }

  @Test
  void aQueueThatIsPausedOrDeletedWhileItWaitsGivesUpItsTurn() {
    limitTo(BOUND);
    Deque<Delivery> first = fillAndConsume("first", 1, LARGE);
    fillAndConsume("blocked", 1, LARGE);
    fillAndConsume("paused", 1, LARGE);
    stepped.await(stepped.broker.declareTemporary("deleted", List.of()));
    fillAndConsume("deleted", 1, LARGE);
    Deque<Delivery> last = fillAndConsume("last", 1, LARGE);
    stepped.await(stepped.admin.setPaused(Destination.queue("paused"), true));
    stepped.await(stepped.admin.delete("deleted"));
    assertThat(last).isEmpty();

    ack(first);

    assertThat(last).hasSize(1);
  }

  @Test
  void consumersThatAskForNothingHoldNoLargeMessages() {
    limitTo(BOUND);
    for (int i = 0; i < 4; i++) {
      fill("idle" + i, 1, LARGE);
      stepped.broker.subscribe("idle" + i, 256, delivery -> {});
    }

    assertThat(fillAndConsume("q", 1, LARGE)).hasSize(1);
  }

  @Test
  void aBodyCountsUntilItsHandlerEndsAlthoughItsLeaseHasLapsed() {
    limitTo(BOUND);
    Deque<Delivery> stuck = fillAndConsume("q", 1, LARGE);
    for (int i = 0; i < 4; i++) {
      stuck.forEach(delivery -> delivery.claim(() -> {}));
      stepped.advance(QueuePolicy.DEFAULT.lease());
      stepped.advance(Duration.ofMinutes(1));
    }
    assertThat(stuck).hasSize(2);

    ack(stuck);

    assertThat(stuck).map(Delivery::attempt).containsExactly(2, 3);
  }

  @Test
  void aMessageLargerThanTheBoundIsStillDelivered() {
    limitTo(BOUND);

    assertThat(stepped.drain(fillAndConsume("q", 3, 3 * BOUND))).hasSize(3);
  }

  /** The bound is that of a heap of 128 MB. */
  @ParameterizedTest
  @ValueSource(ints = {2, 6})
  void blockedQueuesDoNotMakeAnotherWaitForTheBrokerMoreOften(int blocked) {
    limitTo(16 << 20);
    int alone = waitsToDrain("alone");
    for (int i = 0; i < blocked; i++) {
      fillAndConsume("blocked" + i, blocked == 2 ? 300 : 50, 100 << 10);
    }

    assertThat(waitsToDrain("third")).isLessThanOrEqualTo(alone + alone / 2);
  }

  /** How often a consumer that asks for one message at a time finds none loaded for it. */
  private int waitsToDrain(String queue) {
    int count = 3000;
    fill(queue, count, 100);
    Deque<Delivery> deliveries = new ArrayDeque<>();
    Subscription subscription = stepped.broker.subscribe(queue, 256, deliveries::add);
    int waits = 0;
    for (int i = 0; i < count; i++) {
      subscription.request(1);
      if (deliveries.isEmpty()) {
        waits++;
        stepped.rest();
      }
      deliveries.removeFirst().settle(Outcome.ACK);
    }
    stepped.rest();
    return waits;
  }
}
