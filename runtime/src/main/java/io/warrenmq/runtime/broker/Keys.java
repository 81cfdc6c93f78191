package io.warrenmq.runtime.broker;

import io.warrenmq.DuplicateKeyException;
import io.warrenmq.KeyOutcome;
import io.warrenmq.runtime.backend.Text;
import io.warrenmq.runtime.broker.index.Slots;
import java.util.function.IntPredicate;

/** What can be done by a message's key. */
final class Keys {
  private final Engine engine;
  private final Entries entries;

  Keys(Engine engine) {
    this.engine = engine;
    entries = engine.entries;
  }

  private int[] find(Queue queue, String key, IntPredicate test) {
    SlotList found = new SlotList();
    for (int slot = entries.keys.newest(queue.id, key);
        slot != Slots.NONE;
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

  /** With {@code takeBack}, no handler can claim them afterwards. */
  int[] waiting(Queue queue, String key, boolean takeBack) {
    return find(queue, key, slot -> isWaiting(slot) && (!takeBack || queue.takeBack(slot)));
  }

  /** An uncommitted message counts too. Entries up to {@code cancelledUpTo} do not. */
  void refuseDuplicate(Queue queue, String key, long cancelledUpTo) {
    IntPredicate duplicate =
        slot -> entries.number(slot) > cancelledUpTo && isWaitingOrUncommitted(slot);
    if (find(queue, key, duplicate).length > 0) {
      throw new DuplicateKeyException(
          "A message with the key %s already waits in the %s. Send with OnDuplicate.KEEP or REPLACE to allow that"
              .formatted(Text.quote(key), queue.address()));
    }
  }

  private boolean isWaitingOrUncommitted(int slot) {
    return isWaiting(slot) || entries.place(slot) == Place.UNCOMMITTED;
  }

  KeyOutcome cancel(Queue queue, String key) {
    KeyOutcome outcome = KeyOutcome.NOT_FOUND;
    for (int slot : find(queue, key, slot -> entries.place(slot) != Place.UNCOMMITTED)) {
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
    int[] waiting = waiting(queue, key, true);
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
    return find(queue, key, this::isWaitingOrUncommitted).length > 0
        ? KeyOutcome.DONE
        : inFlightOr(queue, key, KeyOutcome.NOT_FOUND);
  }

  private KeyOutcome inFlightOr(Queue queue, String key, KeyOutcome otherwise) {
    return find(queue, key, entries::isInFlight).length > 0 ? KeyOutcome.IN_FLIGHT : otherwise;
  }
}
