package io.warrenmq.runtime.rabbitmq;

import io.warrenmq.runtime.backend.model.DeathReason;
import io.warrenmq.runtime.backend.model.Outcome;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Finds the message that kills the process, and spares its neighbours.
 *
 * <p>RabbitMQ counts each time that it takes a message back, whether the message was being handled
 * or only fetched, and whether the stop was graceful or not. So that count spends no attempt. It
 * only makes the message a suspect, which moves to a queue beside its own. Suspects are fetched
 * from there one at a time, at the moment that a handler is free for it. One that RabbitMQ had to
 * take back from there was with a handler when its process died, and spends an attempt.
 *
 * <p>The {@link QueueConsumer}'s lock guards the state.
 */
final class CrashIsolation {
  /** One return is what any restart does to the messages that were fetched ahead. */
  private static final int RETURNS_OF_A_SUSPECT = 2;

  /** How long other messages keep out of a suspect's way. */
  private static final long ISOLATION_NANOS = TimeUnit.SECONDS.toNanos(5);

  private static final long LOOK_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final Outcome.Retry CRASH =
      new Outcome.Retry("The process died or lost its connection while handling it", null);

  /** Lets one suspect run at a time in this process, whichever its queue. */
  static final class Slot {
    private ConsumerChannel.@Nullable AckHandle occupant;
    private long sinceNanos;

    private synchronized boolean isFree(long nowNanos) {
      return occupant == null || occupant.isOver() || nowNanos - sinceNanos > ISOLATION_NANOS;
    }

    private synchronized void occupy(ConsumerChannel.AckHandle suspect, long nowNanos) {
      occupant = suspect;
      sinceNanos = nowNanos;
    }
  }

  private final PublishTarget target;
  private final Slot slot;
  private final Republisher republisher;
  private final Settlements attempts;
  private final AtomicInteger admitting = new AtomicInteger();
  private volatile boolean admitted;
  private ConsumerChannel.@Nullable FetchedMessage running;
  private boolean waiting;
  private long lookedNanos = System.nanoTime();
  private long isolatingSinceNanos;

  CrashIsolation(String queue, Slot slot, Republisher republisher, Settlements attempts) {
    this.target = PublishTarget.toQueue(TopologyDeclarer.suspectsOf(queue));
    this.slot = slot;
    this.republisher = republisher;
    this.attempts = attempts;
  }

  String queue() {
    return target.destination().name();
  }

  static boolean isSuspect(ConsumerChannel.FetchedMessage fetched) {
    return fetched.returns() >= RETURNS_OF_A_SUSPECT;
  }

  /** Also for a suspect that is given back, since its fresh copy then shows no return. */
  void admit(ConsumerChannel.FetchedMessage fetched) {
    isolatingSinceNanos = System.nanoTime();
    admitting.incrementAndGet();
    fetched
        .ackHandle()
        .ackAfter(
            republisher
                .forward(fetched.message(), target)
                .whenComplete(
                    (confirmed, failure) -> {
                      admitted = true;
                      admitting.decrementAndGet();
                    }));
  }

  /** Whether it is time to ask RabbitMQ if any wait. Another instance may have left some. */
  boolean shouldLook(long nowNanos) {
    if (admitted) {
      admitted = false;
      found(true);
    }
    if (waiting || nowNanos - lookedNanos < LOOK_INTERVAL_NANOS) {
      return false;
    }
    lookedNanos = nowNanos;
    return true;
  }

  void found(boolean any) {
    if (any && !waiting) {
      isolatingSinceNanos = System.nanoTime();
    }
    waiting = any;
  }

  boolean isOnTrial(ConsumerChannel.FetchedMessage fetched) {
    return running != null && running.ackHandle().equals(fetched.ackHandle());
  }

  /** Whether the queue's other messages must wait. */
  boolean isIsolating() {
    if (running != null && running.ackHandle().isOver()) {
      running = null;
      isolatingSinceNanos = System.nanoTime();
    }
    if (running != null || admitting.get() > 0 || admitted) {
      return System.nanoTime() - isolatingSinceNanos < ISOLATION_NANOS;
    }
    return waiting && slot.isFree(System.nanoTime());
  }

  /** Whether to fetch the next suspect now, given whether other messages are being handled. */
  boolean isNextDue(boolean othersRun, long nowNanos) {
    return isIsolating()
        && waiting
        && running == null
        && slot.isFree(nowNanos)
        && (!othersRun || nowNanos - isolatingSinceNanos > ISOLATION_NANOS);
  }

  /** Takes a fetched suspect, and says whether a handler is to get it. */
  boolean tryNow(ConsumerChannel.FetchedMessage suspect) {
    if (suspect.returns() > 0) {
      suspect
          .ackHandle()
          .ackAfter(attempts.retry(suspect.message(), CRASH, DeathReason.CRASHED, target));
      return false;
    }
    running = suspect;
    isolatingSinceNanos = System.nanoTime();
    slot.occupy(suspect.ackHandle(), isolatingSinceNanos);
    return true;
  }
}
