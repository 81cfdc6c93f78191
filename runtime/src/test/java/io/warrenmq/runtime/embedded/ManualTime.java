package io.warrenmq.runtime.embedded;

import io.warrenmq.runtime.embedded.loop.Time;
import io.warrenmq.runtime.support.Micros;
import java.time.Instant;

/** Three clocks that move only when a test moves them. */
final class ManualTime implements Time {
  static final long START = Micros.of(Instant.parse("2030-01-01T00:00:00Z"));

  long wall = START;
  long steady;
  long real;

  @Override
  public long wall() {
    return wall;
  }

  @Override
  public long steady() {
    return steady;
  }

  @Override
  public long real() {
    return real;
  }
}
