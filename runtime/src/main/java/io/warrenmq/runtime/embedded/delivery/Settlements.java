package io.warrenmq.runtime.embedded.delivery;

import io.warrenmq.runtime.backend.model.Outcome;
import io.warrenmq.runtime.backend.policy.Disposition;
import io.warrenmq.runtime.backend.policy.RetryPolicy;
import io.warrenmq.runtime.embedded.index.SlotList;
import io.warrenmq.runtime.embedded.loop.Loop;
import io.warrenmq.runtime.embedded.queue.EntryTable;
import io.warrenmq.runtime.embedded.queue.QueueState;
import io.warrenmq.runtime.embedded.records.Body;
import io.warrenmq.runtime.embedded.records.EntryState;
import io.warrenmq.runtime.embedded.storage.BodyLoader;
import io.warrenmq.runtime.embedded.storage.DiskBudget;
import io.warrenmq.runtime.embedded.storage.RecordWriter;
import java.util.random.RandomGenerator;

/**
 * Carries out the outcome of an attempt: an ack, a retry, a requeue or a dead letter.
 *
 * @param deadLetter moves an entry to its dead-letter target
 */
public record Settlements(
    Loop loop,
    EntryTable entries,
    RecordWriter writer,
    DiskBudget disk,
    QueueLimits queueLimits,
    RandomGenerator random,
    BodyLoader.Visitor deadLetter) {

  /** Returns false if it must wait for room in the journal, and is then called again. */
  boolean settle(EmbeddedDelivery delivery, Outcome outcome) {
    if (outcome instanceof Outcome.Ack || isUnwanted(delivery.slot)) {
      if (outcome instanceof Outcome.Ack) {
        delivery.deliveries.queue.totals.countAcked();
      }
      delivery.deliveries.end(delivery);
      writer.ack(delivery.slot);
    } else if (outcome instanceof Outcome.Retry retry) {
      return fail(delivery, outcome, retry.failure());
    } else if (outcome instanceof Outcome.DeadLetter dead) {
      return fail(delivery, outcome, dead.failure());
    } else if (outcome instanceof Outcome.Requeue) {
      endDelivery(delivery, true);
      apply(delivery.slot, outcome);
      store(delivery.slot);
    } else {
      putBack(delivery, delivery.wasClaimed());
      queueLimits.trimAfterReturn(delivery.deliveries.queue);
    }
    return true;
  }

  private boolean isUnwanted(int slot) {
    return entries.has(slot, EntryTable.CANCELLED) || entries.queue(slot).isDeleted();
  }

  /** Returns the entry to its old position. {@code started} says whether a handler had it. */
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
    writer.update(slot);
    entries.queue(slot).schedule(slot);
  }

  /** Stores the failure with a new copy of the body. A full disk loses only its text. */
  private boolean fail(EmbeddedDelivery delivery, Outcome outcome, String failure) {
    int slot = delivery.slot;
    QueueState queue = delivery.deliveries.queue;
    Body body = delivery.body().with(delivery.body().history().failed(failure));
    // A client-declared queue has no use for the text, and may retry too fast for copies.
    DiskBudget.Room room =
        queue.effectivePolicy().clientDeclared()
            ? DiskBudget.Room.NO
            : disk.forCopy(writer.bytesToPut(body, 1));
    if (room == DiskBudget.Room.SOON) {
      return false;
    }
    endDelivery(delivery, true);
    apply(slot, outcome);
    if (entries.pendingDeathReason(slot) == null) {
      queue.totals.countRetried();
    }
    if (room == DiskBudget.Room.NO) {
      store(slot);
      queueLimits.trimAfterReturn(queue);
    } else if (entries.pendingDeathReason(slot) == null || !deadLetter.visit(slot, body)) {
      writer.put(body, body.indexedFields(), new int[] {slot}, SlotList.EMPTY);
      queue.schedule(slot);
    }
    return true;
  }

  /** At the start, for each entry before it is scheduled. See {@link CrashIsolation}. */
  public void noteCrash(int slot) {
    if (entries.has(slot, EntryState.TAKEN)) {
      if (entries.has(slot, EntryState.ISOLATED)) {
        RetryPolicy retry = entries.queue(slot).policy().retry();
        apply(slot, Disposition.afterCrash(null, entries.attempts(slot), retry, random), false);
      }
      entries.set(slot, EntryState.TAKEN | EntryState.ISOLATED, false);
      entries.set(slot, EntryState.HOLDS_GROUP, true);
      entries.setCrashes(slot, Math.min(CrashIsolation.MAX_CRASHES, entries.crashes(slot) + 1));
      writer.update(slot);
    }
  }

  private void apply(int slot, Outcome outcome) {
    RetryPolicy policy = entries.queue(slot).policy().retry();
    boolean namesDelay = !(outcome instanceof Outcome.Retry retry) || retry.delay() != null;
    apply(slot, Disposition.of(outcome, entries.attempts(slot), policy, random), namesDelay);
  }

  /** In a client-declared queue, a retry that names no delay keeps its position. */
  private void apply(int slot, Disposition next, boolean namesDelay) {
    if (next instanceof Disposition.DeadLetter dead) {
      entries.setAttempts(slot, dead.attempts());
      entries.setPendingDeathReason(slot, dead.reason());
    } else if (next instanceof Disposition.Reschedule again) {
      entries.setAttempts(slot, again.attempts());
      if (namesDelay || !entries.queue(slot).effectivePolicy().clientDeclared()) {
        entries.postpone(slot, loop.refreshNow(), again.delayMicros());
      }
    }
  }
}
