package io.warrenmq.runtime.broker;

import io.warrenmq.DuplicateKeyException;
import io.warrenmq.KeyOutcome;
import io.warrenmq.runtime.backend.Text;
import io.warrenmq.runtime.broker.index.Slots;
import java.util.function.IntPredicate;

/** What can be done by a message's key. */
final class Keys {
  private static final int ALL = Integer.MAX_VALUE;

  private final Engine engine;
  private final Entries entries;

  Keys(Engine engine) {
    this.engine = engine;
    entries = engine.entries;
  }

  /** Uncommitted entries are filed apart, or each of a transaction's sends would pass them all. */
  void file(int slot, boolean committed) {
    long id = entries.queue(slot).id;
    entries.keys.move(slot, committed ? id : ~id);
  }

  private boolean hasUncommitted(Queue queue, String key, long afterNumber) {
    int newest = entries.keys.newest(~queue.id, key);
    return newest != Slots.NONE && entries.number(newest) > afterNumber;
  }

  private boolean has(Queue queue, String key, IntPredicate test) {
    return find(queue, key, 1, test).length > 0;
  }

  private int[] find(Queue queue, String key, int most, IntPredicate test) {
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
    return switch (entries.place(slot)) {
      case DELAYED, READY, BLOCKED -> true;
      case OFFERED -> !entries.isInFlight(slot);
      case NOWHERE, UNCOMMITTED, LEAVING -> false;
    };
  }

  /** One at most. */
  int[] newestWaiting(Queue queue, String key) {
    return find(queue, key, 1, this::isWaiting);
  }

  /** All that wait. No handler can claim them afterwards. */
  int[] takeBackWaiting(Queue queue, String key) {
    return find(queue, key, ALL, slot -> isWaiting(slot) && queue.takeBack(slot));
  }

  /** An uncommitted message counts too. Entries up to {@code cancelledUpTo} do not. */
  void refuseDuplicate(Queue queue, String key, long cancelledUpTo) {
    if (hasUncommitted(queue, key, cancelledUpTo)
        || has(queue, key, slot -> entries.number(slot) > cancelledUpTo && isWaiting(slot))) {
      throw new DuplicateKeyException(
          "A message with the key %s already waits in the %s. Send with OnDuplicate.KEEP or REPLACE to allow that"
              .formatted(Text.quote(key), queue.address()));
    }
  }

  KeyOutcome cancel(Queue queue, String key) {
    KeyOutcome outcome = KeyOutcome.NOT_FOUND;
    for (int slot : find(queue, key, ALL, slot -> true)) {
      if (!queue.takeBack(slot)) {
        outcome = KeyOutcome.IN_FLIGHT;
      } else if (outcome == KeyOutcome.NOT_FOUND) {
        outcome = KeyOutcome.DONE;
      }
      engine.ledger.remove(slot);
    }
    return outcome;
  }

  KeyOutcome reschedule(Queue queue, String key, long due) {
    int[] waiting = takeBackWaiting(queue, key);
    for (int slot : waiting) {
      // Moving one of them can bring another to the front of its group, but cannot offer it.
      reschedule(queue, slot, due);
    }
    return waiting.length > 0 ? KeyOutcome.DONE : inFlightOr(queue, key, KeyOutcome.NOT_FOUND);
  }

  /** For a waiting entry that has been taken back. */
  void reschedule(Queue queue, int slot, long due) {
    queue.lift(slot);
    entries.reschedule(slot, engine.freshNow(), due);
    engine.ledger.update(slot);
    queue.schedule(slot);
  }

  /** What {@link #cancel} would answer if every open transaction had committed. */
  KeyOutcome foreseeCancel(Queue queue, String key) {
    return inFlightOr(queue, key, foreseeReschedule(queue, key));
  }

  KeyOutcome foreseeReschedule(Queue queue, String key) {
    return hasUncommitted(queue, key, 0) || has(queue, key, this::isWaiting)
        ? KeyOutcome.DONE
        : inFlightOr(queue, key, KeyOutcome.NOT_FOUND);
  }

  private KeyOutcome inFlightOr(Queue queue, String key, KeyOutcome otherwise) {
    return has(queue, key, entries::isInFlight) ? KeyOutcome.IN_FLIGHT : otherwise;
  }
}
