package io.warrenmq.runtime.embedded;

import io.warrenmq.DuplicateKeyException;
import io.warrenmq.KeyOutcome;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.embedded.index.SlotList;
import io.warrenmq.runtime.embedded.index.Slots;
import io.warrenmq.runtime.support.Text;
import java.util.function.IntPredicate;

/** What can be done by a message's key. */
final class KeyedEntries {
  private static final int ALL = Integer.MAX_VALUE;

  /** Entries of each kind are filed apart, or each of a transaction's sends would pass them all. */
  enum KeySpace {
    COMMITTED(0),
    UNCOMMITTED(1L << 60),
    /** Uncommitted, and sent on the condition that no other message has its key. One at most. */
    EXCLUSIVE(2L << 60),
    STANDBY(3L << 60);

    /** Above the bits of any queue's id. */
    private final long tag;

    KeySpace(long tag) {
      this.tag = tag;
    }
  }

  private final Engine engine;
  private final EntryTable entries;

  KeyedEntries(Engine engine) {
    this.engine = engine;
    entries = engine.entries;
  }

  void moveKey(int slot, KeySpace space) {
    entries.keys.move(slot, entries.queue(slot).id | space.tag);
  }

  boolean hasUncommitted(QueueState queue, String key, long afterNumber) {
    return isAfter(entries.keys.newest(queue.id | KeySpace.UNCOMMITTED.tag, key), afterNumber)
        || isAfter(exclusiveUncommitted(queue, key), afterNumber);
  }

  private boolean isAfter(int slot, long number) {
    return slot != Slots.NONE && entries.number(slot) > number;
  }

  /** The entry that is filed as {@link Filing#EXCLUSIVE}, or {@link Slots#NONE}. */
  int exclusiveUncommitted(QueueState queue, String key) {
    return entries.keys.newest(queue.id | KeySpace.EXCLUSIVE.tag, key);
  }

  private boolean has(QueueState queue, String key, IntPredicate test) {
    return find(queue, key, 1, test).length > 0;
  }

  private int[] find(QueueState queue, String key, int most, IntPredicate test) {
    SlotList found = new SlotList();
    for (int slot = entries.keys.newest(queue.id, key);
        slot != Slots.NONE && found.size() < most;
        slot = entries.keys.older(slot)) {
      if (test.test(slot)) {
        found.add(slot);
      }
    }
    return found.toArray();
  }

  boolean isWaiting(int slot) {
    return switch (entries.status(slot)) {
      case DELAYED, READY, BLOCKED -> true;
      case DELIVERING -> !entries.isInFlight(slot);
      case UNSCHEDULED, UNCOMMITTED, DEAD_LETTERING -> false;
    };
  }

  MessageId messageId(int slot) {
    return entries.keys.messageId(slot);
  }

  /** One at most. */
  int[] newestWaiting(QueueState queue, String key) {
    return find(queue, key, 1, this::isWaiting);
  }

  /** All that wait. No handler can claim them afterwards. */
  private int[] takeBackWaiting(QueueState queue, String key) {
    return find(queue, key, ALL, slot -> isWaiting(slot) && queue.takeBack(slot));
  }

  /** All that a replacement removes: those that wait, which it takes back, and those in flight. */
  int[] takeBackReplaced(QueueState queue, String key) {
    return find(
        queue,
        key,
        ALL,
        slot ->
            (isWaiting(slot) && queue.takeBack(slot))
                || (entries.isInFlight(slot) && !entries.has(slot, EntryTable.CANCELLED)));
  }

  boolean hasWaiting(QueueState queue, String key, long afterNumber) {
    return has(queue, key, slot -> entries.number(slot) > afterNumber && isWaiting(slot));
  }

  static DuplicateKeyException duplicate(ScopedKey key) {
    return new DuplicateKeyException(
        "A message with the key %s already waits in the %s. Send with OnDuplicate.KEEP or REPLACE to allow that"
            .formatted(Text.quote(key.key()), key.scope().address()));
  }

  KeyOutcome cancel(QueueState queue, String key) {
    KeyOutcome outcome =
        engine.heldSends.cancelStandby(new ScopedKey(queue, key))
            ? KeyOutcome.DONE
            : KeyOutcome.NOT_FOUND;
    for (int slot : find(queue, key, ALL, slot -> true)) {
      if (!queue.takeBack(slot)) {
        outcome = KeyOutcome.IN_FLIGHT;
      } else if (outcome == KeyOutcome.NOT_FOUND) {
        outcome = KeyOutcome.DONE;
      }
      engine.writer.remove(slot);
    }
    return outcome;
  }

  KeyOutcome reschedule(QueueState queue, String key, long due) {
    int[] waiting = takeBackWaiting(queue, key);
    for (int slot : waiting) {
      // Moving one of them can bring another to the front of its group, but cannot offer it.
      reschedule(queue, slot, due);
    }
    HeldSend standby = engine.heldSends.committedStandby(new ScopedKey(queue, key));
    for (int slot : standby == null ? SlotList.EMPTY : standby.slots()) {
      // A send that an exchange has routed is out of the reach of the exchange's keys.
      if (entries.queue(slot) == queue) {
        rescheduleHeld(queue, slot, due);
      }
    }
    return waiting.length > 0 || standby != null
        ? KeyOutcome.DONE
        : inFlightOr(queue, key, KeyOutcome.NOT_FOUND);
  }

  private void rescheduleHeld(QueueState queue, int slot, long due) {
    entries.reschedule(slot, engine.freshNow(), due);
    engine.writer.update(slot);
    queue.noteImmediateDue(slot);
  }

  /** For a waiting entry that has been taken back. */
  void reschedule(QueueState queue, int slot, long due) {
    queue.unschedule(slot);
    entries.reschedule(slot, engine.freshNow(), due);
    engine.writer.update(slot);
    queue.schedule(slot);
  }

  /** What {@link #cancel} would answer if every open transaction had committed. */
  KeyOutcome predictCancel(QueueState queue, String key) {
    return inFlightOr(queue, key, predictReschedule(queue, key));
  }

  KeyOutcome predictReschedule(QueueState queue, String key) {
    return hasUncommitted(queue, key, 0) || has(queue, key, this::isWaiting)
        ? KeyOutcome.DONE
        : inFlightOr(queue, key, KeyOutcome.NOT_FOUND);
  }

  private KeyOutcome inFlightOr(QueueState queue, String key, KeyOutcome otherwise) {
    return has(queue, key, entries::isInFlight) ? KeyOutcome.IN_FLIGHT : otherwise;
  }
}
