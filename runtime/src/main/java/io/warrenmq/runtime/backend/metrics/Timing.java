package io.warrenmq.runtime.backend.metrics;

import java.util.concurrent.atomic.DoubleAdder;
import java.util.concurrent.atomic.LongAdder;

/** The count and the sum of some durations. Any thread may add and read. */
public final class Timing {
  private final LongAdder count = new LongAdder();

  /** A double, since the lateness of a large backlog could overflow a long. */
  private final DoubleAdder micros = new DoubleAdder();

  /** A clock that went back counts as no time. */
  public void add(long elapsedMicros) {
    count.increment();
    micros.add((double) Math.max(0, elapsedMicros));
  }

  public long count() {
    return count.sum();
  }

  public double totalMicros() {
    return micros.sum();
  }
}
