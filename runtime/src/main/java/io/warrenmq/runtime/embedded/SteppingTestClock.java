package io.warrenmq.runtime.embedded;

import io.warrenmq.InvalidValueException;
import io.warrenmq.Limits;
import io.warrenmq.TestClock;
import io.warrenmq.runtime.embedded.delivery.EmbeddedDelivery;
import io.warrenmq.runtime.embedded.delivery.QueueDeliveries;
import io.warrenmq.runtime.embedded.queue.QueueState;
import io.warrenmq.runtime.support.Micros;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/**
 * The test clock. It advances from one due time to the next and lets each be handled, so that a
 * long advance has the effect that waiting would have had.
 */
final class SteppingTestClock implements TestClock {
  /** A handler with no progress for this long counts as stuck, and is not awaited again. */
  private static final Duration STUCK_AFTER = Duration.ofSeconds(5);

  /** After this long, the rest of an advance is one jump. */
  private static final Duration LONGEST_ADVANCE = Duration.ofSeconds(20);

  private static final long POLL_NANOS = 200_000;

  /** {@code busy} is a checksum of the unfinished work, and zero if there is none. */
  private record Progress(long busy, long microsToNextChange) {}

  private final Engine engine;
  private final AdjustableTime time;

  SteppingTestClock(Engine engine, AdjustableTime time) {
    this.engine = engine;
    this.time = time;
  }

  @Override
  public Instant now() {
    return Micros.toInstant(time.wall());
  }

  @Override
  public void freeze() {
    time.freeze();
  }

  @Override
  public synchronized void advance(Duration duration) {
    if (duration.isNegative() || duration.compareTo(Limits.MAX_DELAY.multipliedBy(10)) > 0) {
      throw new InvalidValueException(
          "The clock cannot advance by " + duration + "; 0 to 100 years are allowed");
    }
    long deadline = System.nanoTime() + LONGEST_ADVANCE.toNanos();
    long next = awaitQuiet(deadline);
    for (long left = Micros.of(duration); left > 0; ) {
      boolean late = System.nanoTime() - deadline > 0;
      long step = late ? left : Math.min(left, next);
      time.advance(step);
      left -= step;
      next = awaitQuiet(late ? System.nanoTime() + STUCK_AFTER.toNanos() : deadline);
    }
  }

  /** Returns the time to the next change. */
  private long awaitQuiet(long deadline) {
    Progress progress = engine.calls.read(this::progress).join();
    long since = System.nanoTime();
    while (progress.busy() != 0 && System.nanoTime() - deadline < 0) {
      if (System.nanoTime() - since > STUCK_AFTER.toNanos()) {
        engine.calls.run(() -> open().forEach(delivery -> delivery.overdue = true)).join();
      }
      LockSupport.parkNanos(POLL_NANOS);
      Progress before = progress;
      progress = engine.calls.read(this::progress).join();
      since = progress.busy() == before.busy() ? since : System.nanoTime();
    }
    return progress.microsToNextChange();
  }

  private Progress progress() {
    long awaited =
        open().filter(delivery -> !delivery.overdue).mapToLong(delivery -> delivery.number).sum();
    return new Progress(awaited + (engine.isSettled() ? 0 : 1), engine.loop.microsToNextChange());
  }

  private Stream<EmbeddedDelivery> open() {
    return engine.isolation.local().stream().flatMap(deliveries -> deliveries.open().stream());
  }

  @Override
  public void resume() {
    time.resume();
    engine.calls.run(() -> {}).join();
  }

  @Override
  public synchronized void reset() {
    // Twice, since a message may move on to a queue that has just been emptied.
    engine.calls.<Void>start(answer -> emptyEach(() -> emptyEach(() -> answer.give(null)))).join();
    time.reset();
    engine.calls.run(() -> {}).join();
  }

  private void emptyEach(Runnable done) {
    List<QueueState> queues = engine.registry.allQueues();
    AtomicInteger left = new AtomicInteger(queues.size() + 1);
    Runnable countDown =
        () -> {
          if (left.decrementAndGet() == 0) {
            done.run();
          }
        };
    for (QueueState queue : queues) {
      engine.bulk.empty(queue, countDown);
      QueueDeliveries.of(queue).applyPolicy();
      if (queue.paused) {
        engine.registry.setPaused(queue, false);
      }
    }
    countDown.run();
  }
}
