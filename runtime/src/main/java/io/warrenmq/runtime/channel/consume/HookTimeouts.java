package io.warrenmq.runtime.channel.consume;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.stream.Collectors.toSet;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Cuts off the hooks of {@link HookWatch} that outlast their queue's lease. One that blocked for
 * good would stall its channel, or take an event loop from other channels and from the stop.
 */
final class HookTimeouts {
  /** Attempts in a hook that no subscription checks, as they are settled or it has closed. */
  private final Set<Attempt> orphans = ConcurrentHashMap.newKeySet();

  private volatile long stopLimitNanos = Long.MAX_VALUE;
  private volatile boolean closed;

  /** From now on a hook is cut off after this long, even if its queue's lease is longer. */
  void limitTo(Duration limit) {
    stopLimitNanos = NANOSECONDS.convert(limit);
  }

  void watchIfRunning(Attempt attempt) {
    if (attempt.hooks().isRunning()) {
      orphans.add(attempt);
      if (closed) {
        var unused = attempt.hooks().interrupt();
      }
    }
  }

  void check(Attempt attempt, long nowNanos) {
    long limitNanos = Math.min(attempt.leaseNanos(), stopLimitNanos);
    if (attempt.hooks().restartTimerIfExpired(limitNanos, nowNanos)) {
      attempt.cutOffHook(limitNanos == attempt.leaseNanos() ? "its lease" : "a stop may wait");
    }
  }

  void checkOrphans(long nowNanos) {
    for (Attempt attempt : List.copyOf(orphans)) {
      check(attempt, nowNanos);
      forgetUnlessRunning(attempt);
    }
  }

  void forgetUnlessRunning(Attempt attempt) {
    if (!orphans.isEmpty() && !attempt.hooks().isRunning() && orphans.remove(attempt)) {
      watchIfRunning(attempt); // Its next hook may have begun just before the removal.
    }
  }

  Set<String> stuckQueues() {
    return orphans.stream().filter(Attempt::isAbandoned).map(Attempt::queue).collect(toSet());
  }

  long stopLimitNanos() {
    return stopLimitNanos;
  }

  /** No check follows, so each hook is interrupted now, or else as it begins. */
  void close() {
    closed = true;
    orphans.forEach(this::watchIfRunning);
  }
}
