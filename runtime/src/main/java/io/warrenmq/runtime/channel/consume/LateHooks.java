package io.warrenmq.runtime.channel.consume;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Watches the hooks that no consumer does, since their attempt is settled or its consumer closed.
 * One that blocked for good would take an event loop from other channels, and from the stop.
 */
public final class LateHooks {
  private final Set<Attempt> attempts = ConcurrentHashMap.newKeySet();
  private volatile boolean closed;

  void watchIfRunning(Attempt attempt) {
    if (attempt.hooks().isRunning()) {
      attempts.add(attempt);
      if (closed) {
        var unused = attempt.hooks().interrupt();
      }
    }
  }

  /** Called a few times a second, on the timer's thread. */
  public void check(long nowNanos) {
    attempts.forEach(attempt -> check(attempt, nowNanos));
  }

  private void check(Attempt attempt, long nowNanos) {
    attempt.checkHooks(nowNanos);
    if (!attempt.hooks().isRunning()) {
      attempts.remove(attempt);
      watchIfRunning(attempt); // Its next hook may have begun just before the removal.
    }
  }

  /** No check follows, so each hook is interrupted now, or else as it begins. */
  public void close() {
    closed = true;
    attempts.forEach(this::watchIfRunning);
  }
}
