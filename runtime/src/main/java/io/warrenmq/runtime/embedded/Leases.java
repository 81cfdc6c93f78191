package io.warrenmq.runtime.embedded;

import io.warrenmq.runtime.backend.model.Outcome;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Watches the leases of one queue. A claim tells the broker nothing, so it looks when one may end.
 */
final class Leases {

  /** With more offers than this, looks are spaced out so that they take little of the time. */
  private static final int QUICKLY_SCANNED = 1024;

  private final Engine engine;
  private final Prefetcher feed;
  private final Alarms.Alarm alarm;

  /** Lapsed, and with a handler that has not ended. */
  private final Set<EmbeddedDelivery> lapsed = new LinkedHashSet<>(0);

  Leases(Engine engine, Prefetcher feed) {
    this.engine = engine;
    this.feed = feed;
    alarm = engine.steadyAlarms.create(this::look);
  }

  /** There are new offers, which cannot be claimed before now. */
  void started() {
    lookBy(engine.time.steady() + feed.leaseMicros());
  }

  void lookBy(long time) {
    alarm.ringBy(time);
  }

  private void look() {
    long now = engine.time.steady();
    long next = Alarms.NEVER;
    for (EmbeddedDelivery offer : feed.offers()) {
      if (offer.isReserved()) {
        next = Math.min(next, now + feed.leaseMicros());
      } else if (offer.lapse(now)) {
        lapsed(offer);
      } else if (offer.isClaimed()) {
        next = Math.min(next, offer.leaseEnd());
      }
    }
    alarm.ringBy(Math.max(next, now + Math.max(1, feed.offers().size() - QUICKLY_SCANNED)));
  }

  private void lapsed(EmbeddedDelivery offer) {
    offer.stalledGroup = engine.entries.group(offer.slot);
    if (offer.stalledGroup != null) {
      feed.queue.groups.stall(offer.stalledGroup);
    }
    lapsed.add(offer);
    // The offer is about to end, but its handler still has the body.
    engine.bodyMemory.add(offer.bytes);
    engine.status.countStuck(feed.queue.name(), 1);
    feed.handoff.remove(offer);
    Outcome retry = new Outcome.Retry("The lease lapsed before the handler ended", null);
    engine.mailbox.post(unused -> engine.settlements.settle(offer, retry));
    Callbacks.run(offer.onLapse());
  }

  boolean hasLapsed(EmbeddedDelivery offer) {
    return lapsed.contains(offer);
  }

  void handlerEnded(EmbeddedDelivery offer) {
    if (lapsed.remove(offer)) {
      engine.bodyMemory.free(offer.bytes);
      engine.status.countStuck(feed.queue.name(), -1);
      if (offer.stalledGroup != null) {
        feed.queue.groups.unstall(offer.stalledGroup);
      }
    }
  }

  /** For a consumer that has gone, and so will never say that its handlers have ended. */
  void forgetLapsed(Predicate<EmbeddedDelivery> which) {
    lapsed.stream().filter(which).toList().forEach(this::handlerEnded);
  }
}
