package io.warrenmq.runtime.embedded;

import static org.assertj.core.api.Assertions.assertThat;

import io.warrenmq.MessageState;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.embedded.journal.JournalSizes;
import io.warrenmq.runtime.embedded.journal.SimulatedDisk;
import io.warrenmq.runtime.support.Micros;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Much churn and long queues cost no more disk, and no more of a turn, than they should. */
class BacklogTest {
  private static final JournalSizes SIZES = new JournalSizes(16 << 10, 64 << 10, 16 << 10);
  private static final Duration YEAR = Duration.ofDays(365);
  private static final int BACKLOG = 50_000;

  private final SimulatedDisk disk = SteppedBroker.newDisk();
  private final ManualTime time = new ManualTime();
  private SteppedBroker stepped = start(SIZES);

  private SteppedBroker start(JournalSizes sizes) {
    return new SteppedBroker(disk, sizes, Setup.PLAIN, time, new SplittableRandom(1));
  }

  private SteppedBroker startLarge() {
    return new SteppedBroker(
        SteppedBroker.newDisk(), JournalSizes.DEFAULT, Setup.PLAIN, time, new SplittableRandom(1));
  }

  private void sendMany(String queue, int count, String padding, OutgoingMetadata metadata) {
    IntStream.range(0, count)
        .mapToObj(i -> Client.send(stepped.broker, Destination.queue(queue), i + padding, metadata))
        .toList()
        .forEach(stepped::await);
  }

  @Test
  void aFewOneYearTimersDoNotPinTheLog() {
    Deque<Delivery> churn = stepped.consume("churn", 64);
    List<String> timers = new ArrayList<>();
    for (int round = 0; round < 400; round++) {
      if (round % 10 == 0) {
        timers.add("timer " + round);
        stepped.send("timers", "timer " + round, OutgoingMetadata.ofDelay(YEAR));
      }
      sendMany("churn", 100, "x".repeat(256), Envelope.NO_METADATA);
      assertThat(stepped.drain(churn)).hasSize(100);
      assertThat(disk.usedBytes()).isLessThan(10L * SIZES.maxSegment());
    }
    disk.losePower();
    stepped = start(SIZES);
    Deque<Delivery> fired = stepped.consume("timers", 64);
    stepped.advance(YEAR.minusNanos(1000));
    assertThat(fired).isEmpty();
    stepped.advance(Duration.ofNanos(1000));
    assertThat(stepped.drain(fired)).isEqualTo(timers);
  }

  @Test
  void theDiskIsGivenBackOnceABacklogHasBeenDrained() {
    sendMany("q", 10_000, "x".repeat(256), Envelope.NO_METADATA);
    assertThat(disk.usedBytes()).isGreaterThan(40L * SIZES.maxSegment());
    assertThat(stepped.drain(stepped.consume("q", 256))).hasSize(10_000);
    assertThat(disk.usedBytes()).isLessThan(6L * SIZES.maxSegment());
  }

  /** Each of these would hold up the other queue if it were done in one piece. */
  private void assertThatAnotherQueueMovesBefore(BooleanSupplier finished) {
    Deque<Delivery> other = new ArrayDeque<>();
    stepped.broker.subscribe("other", 1, other::add).request(1);
    CompletableFuture<MessageId> send = Client.send(stepped.broker, "other", "urgent");
    // The workers keep pace with the turns, so only the broker's own thread can be in the way.
    while (other.isEmpty()) {
      stepped.engine.turn();
      stepped.runWorkers();
    }
    assertThat(finished.getAsBoolean()).isFalse();
    stepped.await(send);
  }

  @Test
  void timersThatAreDueAtOnceStarveNoOtherQueueAndArriveInOrder() {
    stepped = startLarge();
    sendMany("timers", BACKLOG, "", OutgoingMetadata.ofDelay(YEAR));
    Deque<Delivery> fired = stepped.consume("timers", 256);
    time.wall += Micros.of(YEAR);
    stepped.engine.turn();
    assertThatAnotherQueueMovesBefore(
        () -> stepped.engine.registry.queue("timers").delayed.isEmpty());
    assertThat(stepped.drain(fired))
        .isEqualTo(IntStream.range(0, BACKLOG).mapToObj(String::valueOf).toList());
  }

  @Test
  void expiringRedrivingMovingAndPurgingALongQueueStarveNoOther() {
    stepped = startLarge();
    Destination queue = Destination.queue("q");
    int count = BACKLOG / 4;
    sendMany("q", count, "", OutgoingMetadata.builder().withTtl(Duration.ofMinutes(1)).build());
    time.wall += Micros.of(Duration.ofMinutes(1));
    assertThatAnotherQueueMovesBefore(() -> stepped.engine.registry.queue("q").size() == 0);
    stepped.rest();

    for (Supplier<CompletableFuture<Long>> operation :
        List.<Supplier<CompletableFuture<Long>>>of(
            () -> stepped.admin.redrive(queue, Long.MAX_VALUE),
            () -> stepped.admin.move("q", "elsewhere"))) {
      CompletableFuture<Long> result = operation.get();
      assertThatAnotherQueueMovesBefore(result::isDone);
      assertThat(stepped.await(result)).isEqualTo(count);
    }
    assertThat(stepped.bodies("elsewhere", MessageState.READY))
        .isEqualTo(IntStream.range(0, count).mapToObj(String::valueOf).toList());
    CompletableFuture<Long> purged =
        stepped.admin.purge(Destination.queue("elsewhere"), MessageState.READY);
    assertThatAnotherQueueMovesBefore(purged::isDone);
    assertThat(stepped.await(purged)).isEqualTo(count);
  }
}
