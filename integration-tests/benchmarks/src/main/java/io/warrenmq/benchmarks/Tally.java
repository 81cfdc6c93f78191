package io.warrenmq.benchmarks;

import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** Counts on any threads, for one thread to wait on. */
public final class Tally {
  private static final long POLL_NANOS = 200_000;

  private final AtomicLong count = new AtomicLong();

  public void add() {
    count.incrementAndGet();
  }

  public long count() {
    return count.get();
  }

  /** Runs the cause, and waits until the count has risen by just that much. */
  public void awaitMore(long more, Runnable cause) {
    long wanted = count() + more;
    cause.run();
    await(wanted);
    BareBroker.check("deliveries", count(), wanted);
  }

  public void await(long wanted) {
    while (count.get() < wanted) {
      LockSupport.parkNanos(POLL_NANOS);
    }
  }
}
