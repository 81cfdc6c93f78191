package io.warrenmq;

import java.time.Duration;
import java.time.Instant;

/**
 * Warren's clock in tests and in dev mode. Inject it; a production build that does so fails. Its
 * methods block.
 */
public interface TestClock {
  Instant now();

  /** Stops the clock, so that only {@link #advance} moves it. */
  void freeze();

  /**
   * Moves delays, backoff, TTLs and leases. It lets running handlers return first, and comes back
   * once what fell due has been handled. Both waits are bounded.
   */
  void advance(Duration duration);

  /** Lets the clock run on from where it stands. */
  void resume();

  /** Empties every queue, resumes the paused ones, and returns to real time. */
  void reset();
}
