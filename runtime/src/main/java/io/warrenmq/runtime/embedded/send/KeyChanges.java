package io.warrenmq.runtime.embedded.send;

import io.warrenmq.KeyOutcome;
import io.warrenmq.runtime.backend.policy.SendRules;
import io.warrenmq.runtime.embedded.index.SlotList;
import io.warrenmq.runtime.embedded.loop.Loop;
import io.warrenmq.runtime.embedded.queue.EntryTable;
import io.warrenmq.runtime.embedded.queue.QueueState;
import io.warrenmq.runtime.embedded.storage.RecordWriter;
import java.time.Instant;

/** Cancels and reschedules messages by their key. */
public record KeyChanges(
    Loop loop, EntryTable entries, KeyedEntries keys, HeldSends heldSends, RecordWriter writer) {

  /** Throws if the time is too far ahead. */
  public long dueMicros(Instant at) {
    return SendRules.dueMicros(at, loop.refreshNow());
  }

  public KeyOutcome cancel(QueueState queue, String key) {
    KeyOutcome outcome =
        heldSends.cancelStandby(new ScopedKey(queue, key)) ? KeyOutcome.DONE : KeyOutcome.NOT_FOUND;
    for (int slot : keys.all(queue, key)) {
      if (!queue.takeBack(slot)) {
        outcome = KeyOutcome.IN_FLIGHT;
      } else if (outcome == KeyOutcome.NOT_FOUND) {
        outcome = KeyOutcome.DONE;
      }
      writer.remove(slot);
    }
    return outcome;
  }

  public KeyOutcome reschedule(QueueState queue, String key, long due) {
    int[] waiting = keys.takeBackWaiting(queue, key);
    for (int slot : waiting) {
      // Rescheduling one entry can make another ready, but cannot deliver it.
      reschedule(queue, slot, due);
    }
    HeldSend standby = heldSends.committedStandby(new ScopedKey(queue, key));
    for (int slot : standby == null ? SlotList.EMPTY : standby.slots()) {
      // Once an exchange has routed a send, the exchange's keys no longer reach it.
      if (entries.queue(slot) == queue) {
        rescheduleHeld(queue, slot, due);
      }
    }
    return waiting.length > 0 || standby != null
        ? KeyOutcome.DONE
        : inFlightOr(queue, key, KeyOutcome.NOT_FOUND);
  }

  private void rescheduleHeld(QueueState queue, int slot, long due) {
    entries.reschedule(slot, loop.refreshNow(), due);
    writer.update(slot);
    queue.noteImmediateDue(slot);
  }

  /** For a waiting entry that has no delivery. */
  public void reschedule(QueueState queue, int slot, long due) {
    queue.unschedule(slot);
    entries.reschedule(slot, loop.refreshNow(), due);
    writer.update(slot);
    queue.schedule(slot);
  }

  /** What {@link #cancel} would answer if every open transaction had committed. */
  KeyOutcome predictCancel(QueueState queue, String key) {
    return inFlightOr(queue, key, predictReschedule(queue, key));
  }

  KeyOutcome predictReschedule(QueueState queue, String key) {
    return keys.hasUncommitted(queue, key, 0) || keys.hasWaiting(queue, key, 0)
        ? KeyOutcome.DONE
        : inFlightOr(queue, key, KeyOutcome.NOT_FOUND);
  }

  private KeyOutcome inFlightOr(QueueState queue, String key, KeyOutcome otherwise) {
    return keys.hasInFlight(queue, key) ? KeyOutcome.IN_FLIGHT : otherwise;
  }
}
