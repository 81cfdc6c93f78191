package io.warrenmq.runtime.embedded;

import io.warrenmq.Limits;
import io.warrenmq.runtime.backend.model.DeathReason;
import io.warrenmq.runtime.backend.model.Outcome;
import io.warrenmq.runtime.backend.policy.RetryPolicy;
import io.warrenmq.runtime.embedded.index.SlotList;
import io.warrenmq.runtime.embedded.records.Body;
import io.warrenmq.runtime.embedded.records.EntryState;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Applies how an attempt ended. */
final class Settlements {
  private final Engine engine;
  private final EntryTable entries;

  Settlements(Engine engine) {
    this.engine = engine;
    entries = engine.entries;
  }

  /** As {@link Command#run}. */
  boolean settle(EmbeddedDelivery delivery, Outcome outcome) {
    if (outcome instanceof Outcome.Ack || isUnwanted(delivery.slot)) {
      if (outcome instanceof Outcome.Ack) {
        delivery.deliveries.queue.totals.countAcked();
      }
      delivery.deliveries.end(delivery);
      engine.writer.ack(delivery.slot);
    } else if (outcome instanceof Outcome.Retry retry) {
      return fail(delivery, retry.failure(), retry.delay(), null);
    } else if (outcome instanceof Outcome.DeadLetter dead) {
      return fail(delivery, dead.failure(), null, dead.reason());
    } else if (outcome instanceof Outcome.Requeue requeue) {
      endDelivery(delivery, true);
      entries.postpone(delivery.slot, engine.freshNow(), bounded(requeue.delay()));
      store(delivery.slot);
    } else {
      putBack(delivery, delivery.wasClaimed());
      engine.sendProcessor.queueLimits.trimAfterReturn(delivery.deliveries.queue);
    }
    return true;
  }

  private boolean isUnwanted(int slot) {
    return entries.has(slot, EntryTable.CANCELLED) || entries.queue(slot).isDeleted();
  }

  /** Gives the entry its old place. {@code started} says whether a handler had it. */
  void putBack(EmbeddedDelivery delivery, boolean started) {
    if (started && isUnwanted(delivery.slot)) {
      settle(delivery, Outcome.RELEASE);
    } else {
      endDelivery(delivery, started);
      store(delivery.slot);
    }
  }

  private void endDelivery(EmbeddedDelivery delivery, boolean started) {
    int slot = delivery.slot;
    delivery.deliveries.end(delivery);
    delivery.deliveries.queue.unschedule(slot);
    entries.set(slot, EntryState.TAKEN | EntryState.ISOLATED | EntryTable.ZERO_TTL_GRACE, false);
    if (started) {
      entries.set(slot, EntryState.HOLDS_GROUP, true);
      entries.setCrashes(slot, 0);
    }
  }

  private void store(int slot) {
    engine.writer.update(slot);
    entries.queue(slot).schedule(slot);
  }

  /** The failure is kept with a new copy of the body. On a full disk all else is still stored. */
  private boolean fail(
      EmbeddedDelivery delivery,
      String failure,
      @Nullable Duration delay,
      @Nullable DeathReason reason) {
    int slot = delivery.slot;
    QueueState queue = delivery.deliveries.queue;
    Body body = delivery.body().with(delivery.body().history().failed(failure));
    // A client's own queue has no use for the text, and may retry at any rate.
    DiskBudget.Room room =
        queue.effectivePolicy().clientDeclared()
            ? DiskBudget.Room.NO
            : engine.disk.forCopy(engine.writer.bytesToPut(body, 1));
    if (room == DiskBudget.Room.SOON) {
      return false;
    }
    endDelivery(delivery, true);
    spendAttempt(slot, delay, DeathReason.MAX_ATTEMPTS);
    if (reason != null) {
      entries.setPendingDeathReason(slot, reason);
    }
    if (entries.pendingDeathReason(slot) == null) {
      queue.totals.countRetried();
    }
    if (room == DiskBudget.Room.NO) {
      store(slot);
      engine.sendProcessor.queueLimits.trimAfterReturn(queue);
    } else if (entries.pendingDeathReason(slot) == null
        || !engine.rerouter.deadLetter(slot, body)) {
      engine.writer.put(body, body.indexedFields(), new int[] {slot}, SlotList.EMPTY);
      queue.schedule(slot);
    }
    return true;
  }

  /** Sets an entry that has no place to wait, or dooms it if that was its last attempt. */
  void spendAttempt(int slot, @Nullable Duration delay, DeathReason ifLast) {
    RetryPolicy retry = entries.queue(slot).policy().retry();
    entries.spendAttempt(slot);
    int spent = entries.attempts(slot);
    if (!retry.allowsAnother(spent)) {
      entries.setPendingDeathReason(slot, ifLast);
    } else if (delay != null) {
      entries.postpone(slot, engine.freshNow(), bounded(delay));
    } else if (!entries.queue(slot).effectivePolicy().clientDeclared()) {
      entries.postpone(slot, engine.freshNow(), retry.backoffMicros(spent, engine.random));
    }
  }

  /** For a wait that it is too late to refuse. */
  static long bounded(Duration delay) {
    return SendCommand.delayMicros(
        delay.compareTo(Limits.MAX_DELAY) > 0 ? Limits.MAX_DELAY : delay);
  }
}
