package io.warrenmq.runtime.backend.policy;

import io.warrenmq.runtime.support.Micros;
import java.time.Duration;
import java.util.random.RandomGenerator;

/**
 * How often a message is tried, and the wait between attempts.
 *
 * @param jitter each wait is stretched or cut by up to this share, from 0 to 1
 */
public record RetryPolicy(
    int maxAttempts, Duration initial, double multiplier, Duration max, double jitter) {
  public static final RetryPolicy DEFAULT =
      new RetryPolicy(20, Duration.ofSeconds(1), 2, Duration.ofHours(1), 0.2);

  public boolean allowsAnother(int attemptsSpent) {
    return attemptsSpent < maxAttempts;
  }

  /** Never over {@code max}. Jitter comes after the cap, so that capped waits still spread. */
  public long backoffMicros(int attemptsSpent, RandomGenerator random) {
    double cap = (double) Micros.of(max);
    double growth = Math.min(cap, Math.pow(multiplier, attemptsSpent - 1));
    double wait = Math.min(cap, (double) Micros.of(initial) * growth);
    double least = wait * (1 - jitter);
    double most = Math.min(cap, wait * (1 + jitter));
    return Math.round(least + random.nextDouble() * (most - least));
  }
}
