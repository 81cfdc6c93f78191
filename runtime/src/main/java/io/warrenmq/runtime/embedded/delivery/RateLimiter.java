package io.warrenmq.runtime.embedded.delivery;

import io.warrenmq.runtime.backend.policy.QueuePolicy;
import io.warrenmq.runtime.embedded.loop.Loop;
import io.warrenmq.runtime.embedded.loop.Time;
import io.warrenmq.runtime.embedded.loop.TimerQueue;
import io.warrenmq.runtime.embedded.queue.QueueState;
import io.warrenmq.runtime.support.Micros;

/**
 * Spreads one queue's deliveries evenly. A delivery counts against the rate when a handler claims
 * it, so deliveries that waited for a busy handler cannot come as a burst.
 */
final class RateLimiter {
  /** How much lost time may be made up, since threads wake a little late. */
  private static final long CATCH_UP = 20 * Micros.MILLISECOND;

  private final Time time;
  private final QueueState queue;
  private final TimerQueue.Timer timer;
  private final double interval;
  private final long origin;

  /** When the next delivery is due, counted from {@link #origin}. */
  private double next = Double.NEGATIVE_INFINITY;

  /** Deliveries that are reserved, but that no handler has claimed yet. */
  private int unclaimed;

  RateLimiter(QueuePolicy.RateLimit limit, Loop loop, QueueState queue) {
    this.queue = queue;
    time = loop.time;
    timer = loop.steadyTimers.create(queue::wake);
    interval = (double) Micros.of(limit.period()) / (double) limit.deliveries();
    origin = time.steady();
  }

  boolean allowsAnother() {
    long now = time.steady();
    double at = earliestNext(now) + unclaimed * interval;
    boolean allowed = at <= (double) (now - origin);
    // If the unclaimed deliveries need more than the catch-up time, no timer is set: the next
    // claim wakes the queue.
    if (!allowed && unclaimed * interval <= catchUp()) {
      timer.fireBy(origin + (long) Math.ceil(at));
    }
    return allowed;
  }

  private double earliestNext(long now) {
    return Math.max(next, (double) (now - origin) - catchUp());
  }

  /** Zero at a slow rate, where catching up would only bring two deliveries too close. */
  private double catchUp() {
    return interval > CATCH_UP ? 0 : CATCH_UP;
  }

  void reserve() {
    unclaimed++;
  }

  void unreserve() {
    unclaimed--;
  }

  void onClaimed(long claimedAt) {
    next = earliestNext(claimedAt) + interval;
    queue.wake();
  }
}
