package io.warrenmq.runtime.backend.metrics;

import java.util.concurrent.atomic.AtomicLong;

/** What has happened in one queue since the start. Any thread may count and read. */
public final class Totals {
  private final AtomicLong sent = new AtomicLong();
  private final AtomicLong acked = new AtomicLong();
  private final AtomicLong retried = new AtomicLong();
  private final AtomicLong deadLettered = new AtomicLong();
  private final Timing lateness = new Timing();

  /** The embedded broker counts every arrival: by a send, from an exchange, or as a dead letter. */
  public long sent() {
    return sent.get();
  }

  public long acked() {
    return acked.get();
  }

  /** Attempts that failed or lapsed and were followed by another. */
  public long retried() {
    return retried.get();
  }

  public long deadLettered() {
    return deadLettered.get();
  }

  /** From each attempt's due time until it was claimed. */
  public Timing lateness() {
    return lateness;
  }

  public void countSent() {
    sent.incrementAndGet();
  }

  public void countAcked() {
    acked.incrementAndGet();
  }

  public void countRetried() {
    retried.incrementAndGet();
  }

  public void countDeadLettered() {
    deadLettered.incrementAndGet();
  }
}
