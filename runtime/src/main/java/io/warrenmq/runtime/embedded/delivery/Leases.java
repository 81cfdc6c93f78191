package io.warrenmq.runtime.embedded.delivery;

import io.warrenmq.runtime.backend.model.Outcome;
import io.warrenmq.runtime.embedded.loop.BrokerStatus;
import io.warrenmq.runtime.embedded.loop.Callbacks;
import io.warrenmq.runtime.embedded.loop.Loop;
import io.warrenmq.runtime.embedded.loop.TimerQueue;
import io.warrenmq.runtime.embedded.queue.EntryTable;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Watches the leases of one queue. A claim does not notify the broker's thread, so this scans the
 * open deliveries at the earliest time that a lease could end.
 */
public final class Leases {

  /** With more open deliveries than this, scans are spaced out to bound their cost. */
  private static final int QUICKLY_SCANNED = 1024;

  private final QueueDeliveries deliveries;
  private final Loop loop;
  private final EntryTable entries;
  private final BodyMemory memory;
  private final BrokerStatus status;

  private final TimerQueue.Timer timer;

  /** Deliveries whose lease has lapsed while their handler still runs. */
  private final Set<EmbeddedDelivery> lapsed = new LinkedHashSet<>(0);

  Leases(QueueDeliveries deliveries, EntryTable entries, BodyMemory memory, BrokerStatus status) {
    this.deliveries = deliveries;
    loop = deliveries.loop;
    this.entries = entries;
    this.memory = memory;
    this.status = status;
    timer = loop.steadyTimers.create(this::check);
  }

  /** For new deliveries, whose leases end one lease from now at the earliest. */
  public void started() {
    checkBy(loop.time.steady() + deliveries.leaseMicros());
  }

  void checkBy(long time) {
    timer.fireBy(time);
  }

  private void check() {
    long now = loop.time.steady();
    long next = TimerQueue.NEVER;
    for (EmbeddedDelivery delivery : deliveries.open()) {
      if (delivery.isReserved()) {
        next = Math.min(next, now + deliveries.leaseMicros());
      } else if (delivery.lapse(now)) {
        lapsed(delivery);
      } else if (delivery.isClaimed()) {
        next = Math.min(next, delivery.leaseEnd());
      }
    }
    timer.fireBy(Math.max(next, now + Math.max(1, deliveries.open().size() - QUICKLY_SCANNED)));
  }

  private void lapsed(EmbeddedDelivery delivery) {
    delivery.stalledGroup = entries.group(delivery.slot);
    if (delivery.stalledGroup != null) {
      deliveries.queue.groups.stall(delivery.stalledGroup);
    }
    lapsed.add(delivery);
    // The delivery is about to end, but its handler still holds the body.
    memory.add(delivery.bytes);
    status.countStuck(deliveries.queue.name(), 1);
    deliveries.buffer.remove(delivery);
    Outcome retry = new Outcome.Retry("The lease lapsed before the handler ended", null);
    loop.mailbox.post(() -> deliveries.settlements.settle(delivery, retry));
    Callbacks.run(delivery.onLapse());
  }

  boolean hasLapsed(EmbeddedDelivery delivery) {
    return lapsed.contains(delivery);
  }

  void handlerEnded(EmbeddedDelivery delivery) {
    if (lapsed.remove(delivery)) {
      memory.free(delivery.bytes);
      status.countStuck(deliveries.queue.name(), -1);
      if (delivery.stalledGroup != null) {
        deliveries.queue.groups.unstall(delivery.stalledGroup);
      }
    }
  }

  /** For a consumer that has gone, and so will never settle its lapsed deliveries. */
  void forgetLapsed(Predicate<EmbeddedDelivery> which) {
    lapsed.stream().filter(which).toList().forEach(this::handlerEnded);
  }
}
