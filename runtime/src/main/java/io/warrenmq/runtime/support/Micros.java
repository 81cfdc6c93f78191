package io.warrenmq.runtime.support;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** Times as microseconds. Both conversions round up, so that nothing falls due early. */
public final class Micros {
  public static final long MILLISECOND = 1_000;
  public static final long SECOND = 1_000_000;

  private Micros() {}

  public static long of(Duration duration) {
    return of(duration.getSeconds(), duration.getNano());
  }

  public static long of(Instant instant) {
    return of(instant.getEpochSecond(), instant.getNano());
  }

  private static long of(long seconds, int nanos) {
    return Math.addExact(Math.multiplyExact(seconds, SECOND), (nanos + 999) / 1000);
  }

  public static Instant toInstant(long micros) {
    return Instant.EPOCH.plus(toDuration(micros));
  }

  public static Duration toDuration(long micros) {
    return Duration.of(micros, ChronoUnit.MICROS);
  }
}
