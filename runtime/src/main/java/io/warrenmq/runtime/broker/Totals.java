package io.warrenmq.runtime.broker;

import java.util.concurrent.atomic.AtomicLong;

/** What has happened in one queue since the start. The broker's thread counts, and any may read. */
public final class Totals {
  private final AtomicLong sent = new AtomicLong();
  private final AtomicLong acked = new AtomicLong();
  private final AtomicLong retried = new AtomicLong();
  private final AtomicLong deadLettered = new AtomicLong();

  Totals() {}

  /** However they came: by a send, from an exchange, or as dead letters. */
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

  void countSent() {
    count(sent);
  }

  void countAcked() {
    count(acked);
  }

  void countRetried() {
    count(retried);
  }

  void countDeadLettered() {
    count(deadLettered);
  }

  private static void count(AtomicLong counter) {
    counter.setRelease(counter.getPlain() + 1);
  }
}
