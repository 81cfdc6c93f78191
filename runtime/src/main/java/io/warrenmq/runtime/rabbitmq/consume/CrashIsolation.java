package io.warrenmq.runtime.rabbitmq.consume;

import io.warrenmq.runtime.rabbitmq.message.PublishTarget;
import io.warrenmq.runtime.rabbitmq.message.ServerNames;
import io.warrenmq.runtime.rabbitmq.publish.Republisher;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Finds the message that kills the process, at no cost to the attempts of other messages.
 *
 * <p>RabbitMQ counts each time that it takes a message back, whether the message was being handled
 * or only fetched, and whether the stop was graceful or not. So that count spends no attempt. It
 * only makes the message a suspect, which moves to a separate queue. Suspects are fetched from
 * there one at a time, at the moment that a handler is free for it. One that RabbitMQ had to take
 * back from there was with a handler when its process died, and spends an attempt.
 *
 * <p>The monitor of the queue's dispatcher guards the state.
 */
public final class CrashIsolation {
  /** A single return proves nothing, since any restart returns all prefetched messages. */
  private static final int RETURNS_OF_A_SUSPECT = 2;

  /** The longest that other messages are held back for one suspect. */
  private static final long ISOLATION_NANOS = TimeUnit.SECONDS.toNanos(5);

  private static final long COUNT_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** Lets one suspect run at a time in this process, whichever its queue. */
  public static final class Slot {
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

  private final AtomicInteger moving = new AtomicInteger();
  private volatile boolean moved;
  private @Nullable FetchedMessage running;
  private boolean waiting;
  private long countedNanos = System.nanoTime();
  private long isolatingSinceNanos;

  CrashIsolation(String queue, Slot slot, Republisher republisher) {
    this.target = PublishTarget.toQueue(ServerNames.suspectsOf(queue));
    this.slot = slot;
    this.republisher = republisher;
  }

  PublishTarget target() {
    return target;
  }

  String queue() {
    return target.destination().name();
  }

  static boolean isSuspect(FetchedMessage fetched) {
    return fetched.returns() >= RETURNS_OF_A_SUSPECT;
  }

  boolean isFromSuspects(FetchedMessage fetched) {
    return fetched.queue().equals(queue());
  }

  /** Whether a handler had this suspect when its process died or lost the connection. */
  boolean hasCrashed(FetchedMessage fetched) {
    return isFromSuspects(fetched) && fetched.returns() > 0;
  }

  /** A released suspect moves too: RabbitMQ would count a requeue, which looks like a crash. */
  void moveToSuspects(FetchedMessage fetched) {
    isolatingSinceNanos = System.nanoTime();
    moving.incrementAndGet();
    CompletableFuture<Void> copy = republisher.forward(fetched.message(), target);
    fetched.ackHandle().ackAfter(copy.whenComplete((confirmed, failure) -> endMove()));
  }

  private void endMove() {
    moved = true;
    moving.decrementAndGet();
  }

  /** Whether it is time to count the suspects, since another instance may have left some. */
  boolean isCountDue(long nowNanos) {
    if (moved) {
      moved = false;
      setWaiting(true);
    }
    if (waiting || nowNanos - countedNanos < COUNT_INTERVAL_NANOS) {
      return false;
    }
    countedNanos = nowNanos;
    return true;
  }

  void setWaiting(boolean any) {
    if (any && !waiting) {
      isolatingSinceNanos = System.nanoTime();
    }
    waiting = any;
  }

  /** Whether the queue's other messages must wait. */
  boolean isIsolating() {
    if (running != null && running.ackHandle().isOver()) {
      running = null;
      isolatingSinceNanos = System.nanoTime();
    }
    if (running != null || moving.get() > 0 || moved) {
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

  /** A handler is about to get the suspect. */
  void start(FetchedMessage suspect) {
    running = suspect;
    isolatingSinceNanos = System.nanoTime();
    slot.occupy(suspect.ackHandle(), isolatingSinceNanos);
  }
}
