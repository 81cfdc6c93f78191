package io.warrenmq.runtime.embedded.loop;

import io.warrenmq.runtime.support.Micros;
import java.time.Instant;

/** The broker's clocks, in microseconds. Any thread may read them. */
public interface Time {
  Time SYSTEM = new Time() {};

  /** For due times and TTLs. It may jump either way. */
  default long wall() {
    Instant now = Instant.now();
    return now.getEpochSecond() * Micros.SECOND + now.getNano() / 1000;
  }

  /** For leases and rate limits. It never goes back. */
  default long steady() {
    return real();
  }

  /** For the broker's own housekeeping, which no test clock may stop. */
  default long real() {
    return Math.floorDiv(System.nanoTime(), 1000);
  }

  default boolean isFrozen() {
    return false;
  }
}
