package io.warrenmq.runtime.backend.dispatch;

import io.warrenmq.runtime.backend.Delivery;
import java.util.function.Consumer;

/** What one consumer has asked for, and what it holds. Its dispatcher's monitor guards it. */
public final class ConsumerCredit {
  private final int prefetch;
  private final Consumer<Delivery> receiver;
  private long credit;
  private int unsettled;

  ConsumerCredit(int prefetch, Consumer<Delivery> receiver) {
    this.prefetch = prefetch;
    this.receiver = receiver;
  }

  public int prefetch() {
    return prefetch;
  }

  void grant(long count) {
    credit = credit + count < 0 ? Long.MAX_VALUE : credit + count;
  }

  boolean hasRoom() {
    return credit > 0 && unsettled < prefetch;
  }

  void deliver(Delivery delivery) {
    unsettled++;
    if (credit != Long.MAX_VALUE) {
      credit--;
    }
    receiver.accept(delivery);
  }

  void settled() {
    unsettled--;
  }
}
