package io.warrenmq.runtime.embedded.send;

import io.warrenmq.DuplicateKeyException;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.embedded.index.SlotList;
import io.warrenmq.runtime.embedded.index.Slots;
import io.warrenmq.runtime.embedded.queue.EntryTable;
import io.warrenmq.runtime.embedded.queue.QueueState;
import io.warrenmq.runtime.support.Text;
import java.util.function.IntPredicate;

/** Finds entries by their message's key. */
public record KeyedEntries(EntryTable entries) {
  private static final int ALL = Integer.MAX_VALUE;

  /** Each kind is indexed apart, or every look-up would walk over all of a transaction's sends. */
  enum KeySpace {
    COMMITTED(0),
    UNCOMMITTED(1L << 60),
    /** Uncommitted, and sent on the condition that no other message has its key. */
    EXCLUSIVE(2L << 60),
    STANDBY(3L << 60);

    /** Above the bits of any queue's id. */
    private final long tag;

    KeySpace(long tag) {
      this.tag = tag;
    }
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

  /** The key's entry in {@link KeySpace#EXCLUSIVE}, or {@link Slots#NONE}. */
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

  MessageId messageId(int slot) {
    return entries.keys.messageId(slot);
  }

  /** Returns one slot or none. */
  int[] newestWaiting(QueueState queue, String key) {
    return find(queue, key, 1, entries::isWaiting);
  }

  /** Withdraws the deliveries of all waiting entries with the key, and returns those entries. */
  int[] takeBackWaiting(QueueState queue, String key) {
    return find(queue, key, ALL, slot -> entries.isWaiting(slot) && queue.takeBack(slot));
  }

  /** As {@link #takeBackWaiting}, plus the entries in flight: all that a replacement removes. */
  int[] takeBackReplaced(QueueState queue, String key) {
    return find(
        queue,
        key,
        ALL,
        slot ->
            (entries.isWaiting(slot) && queue.takeBack(slot))
                || (entries.isInFlight(slot) && !entries.has(slot, EntryTable.CANCELLED)));
  }

  boolean hasWaiting(QueueState queue, String key, long afterNumber) {
    return has(queue, key, slot -> entries.number(slot) > afterNumber && entries.isWaiting(slot));
  }

  boolean hasInFlight(QueueState queue, String key) {
    return has(queue, key, entries::isInFlight);
  }

  int[] all(QueueState queue, String key) {
    return find(queue, key, ALL, slot -> true);
  }

  static DuplicateKeyException duplicate(ScopedKey key) {
    return new DuplicateKeyException(
        "A message with the key %s already waits in the %s. Send with OnDuplicate.KEEP or REPLACE to allow that"
            .formatted(Text.quote(key.key()), key.scope().address()));
  }
}
