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
  boolean settle(EmbeddedDelivery offer, Outcome outcome) {
    if (outcome instanceof Outcome.Ack || isUnwanted(offer.slot)) {
      if (outcome instanceof Outcome.Ack) {
        offer.feed.queue.totals.countAcked();
      }
      offer.feed.end(offer);
      engine.ledger.ack(offer.slot);
    } else if (outcome instanceof Outcome.Retry retry) {
      return fail(offer, retry.failure(), retry.delay(), null);
    } else if (outcome instanceof Outcome.DeadLetter dead) {
      return fail(offer, dead.failure(), null, dead.reason());
    } else if (outcome instanceof Outcome.Requeue requeue) {
      lift(offer, true);
      entries.postpone(offer.slot, engine.freshNow(), bounded(requeue.delay()));
      store(offer.slot);
    } else {
      putBack(offer, offer.wasClaimed());
      engine.intake.capacity.trimAfterReturn(offer.feed.queue);
    }
    return true;
  }

  private boolean isUnwanted(int slot) {
    return entries.has(slot, EntryTable.CANCELLED) || entries.queue(slot).isDeleted();
  }

  /** Gives the entry its old place. {@code started} says whether a handler had it. */
  void putBack(EmbeddedDelivery offer, boolean started) {
    if (started && isUnwanted(offer.slot)) {
      settle(offer, Outcome.RELEASE);
    } else {
      lift(offer, started);
      store(offer.slot);
    }
  }

  private void lift(EmbeddedDelivery offer, boolean started) {
    int slot = offer.slot;
    offer.feed.end(offer);
    offer.feed.queue.lift(slot);
    entries.set(slot, EntryState.TAKEN | EntryState.ON_TRIAL | EntryTable.SPARED, false);
    if (started) {
      entries.set(slot, EntryState.HOLDS_GROUP, true);
      entries.setCrashes(slot, 0);
    }
  }

  private void store(int slot) {
    engine.ledger.update(slot);
    entries.queue(slot).schedule(slot);
  }

  /** The failure is kept with a new copy of the body. On a full disk all else is still stored. */
  private boolean fail(
      EmbeddedDelivery offer,
      String failure,
      @Nullable Duration delay,
      @Nullable DeathReason doom) {
    int slot = offer.slot;
    QueueState queue = offer.feed.queue;
    Body body = offer.body().with(offer.body().history().failed(failure));
    // A client's own queue has no use for the text, and may retry at any rate.
    DiskBudget.Room room =
        queue.rules().clientsOwn()
            ? DiskBudget.Room.NO
            : engine.space.forCopy(engine.ledger.bytesToPut(body, 1));
    if (room == DiskBudget.Room.SOON) {
      return false;
    }
    lift(offer, true);
    spendAttempt(slot, delay, DeathReason.MAX_ATTEMPTS);
    if (doom != null) {
      entries.setDoom(slot, doom);
    }
    if (entries.doom(slot) == null) {
      queue.totals.countRetried();
    }
    if (room == DiskBudget.Room.NO) {
      store(slot);
      engine.intake.capacity.trimAfterReturn(queue);
    } else if (entries.doom(slot) == null || !engine.mover.deadLetter(slot, body)) {
      engine.ledger.put(body, body.labels(), new int[] {slot}, SlotList.EMPTY);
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
      entries.setDoom(slot, ifLast);
    } else if (delay != null) {
      entries.postpone(slot, engine.freshNow(), bounded(delay));
    } else if (!entries.queue(slot).rules().clientsOwn()) {
      entries.postpone(slot, engine.freshNow(), retry.backoffMicros(spent, engine.random));
    }
  }

  /** For a wait that it is too late to refuse. */
  static long bounded(Duration delay) {
    return SendCommand.delayMicros(
        delay.compareTo(Limits.MAX_DELAY) > 0 ? Limits.MAX_DELAY : delay);
  }
}
