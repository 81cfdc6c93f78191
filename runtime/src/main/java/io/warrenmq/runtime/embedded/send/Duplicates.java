package io.warrenmq.runtime.embedded.send;

import io.warrenmq.OnDuplicate;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.embedded.index.SlotList;
import io.warrenmq.runtime.embedded.index.Slots;
import org.jspecify.annotations.Nullable;

/**
 * What a send must do about other messages with the same key.
 *
 * @param kept the message that stays instead, so that the send stores nothing
 * @param replaced the entries that are removed as the send is stored
 * @param addsNoLength whether the send and another message will leave only one of them waiting
 * @param standby whether the send becomes a standby; see {@link HeldSends}
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared or kept.
record Duplicates(@Nullable MessageId kept, int[] replaced, boolean addsNoLength, boolean standby) {
  static final Duplicates NONE = new Duplicates(null, SlotList.EMPTY, false, false);

  private static final Duplicates STANDBY = new Duplicates(null, SlotList.EMPTY, true, true);

  /** Throws if the send is refused, unless it is still to be stored as a standby. */
  static Duplicates find(
      ScopedKey key,
      OnDuplicate rule,
      @Nullable TransactionState transaction,
      KeyedEntries keys,
      HeldSends held) {
    if (rule == OnDuplicate.FAIL) {
      return forFail(key, transaction, keys, held);
    }
    int[] waiting = keys.newestWaiting(key.scope(), key.key());
    if (transaction != null) {
      // The transaction's commit applies the rule.
      return new Duplicates(null, SlotList.EMPTY, waiting.length > 0, false);
    }
    if (rule == OnDuplicate.REPLACE) {
      return new Duplicates(
          null, keys.takeBackReplaced(key.scope(), key.key()), waiting.length > 0, false);
    }
    if (waiting.length > 0) {
      return keeping(keys.messageId(waiting[0]));
    }
    if (keys.exclusiveUncommitted(key.scope(), key.key()) == Slots.NONE) {
      return NONE;
    }
    HeldSend standby = held.committedStandby(key);
    return standby == null ? STANDBY : keeping(standby.id);
  }

  private static Duplicates keeping(MessageId id) {
    return new Duplicates(id, SlotList.EMPTY, false, false);
  }

  private static Duplicates forFail(
      ScopedKey key, @Nullable TransactionState transaction, KeyedEntries keys, HeldSends held) {
    long cancelledUpTo = transaction == null ? 0 : transaction.cancelledUpTo(key);
    if (transaction != null && cancelledUpTo > 0 && !transaction.hasSent(key)) {
      // The commit's cancel removes whatever has the key by then, so this send must take its place.
      return NONE;
    }
    if (keys.hasWaiting(key.scope(), key.key(), cancelledUpTo)) {
      throw KeyedEntries.duplicate(key);
    }
    if (!keys.hasUncommitted(key.scope(), key.key(), cancelledUpTo)) {
      return NONE;
    }
    // An earlier standby already covers a rollback of the other transactions.
    if (transaction == null ? held.committedStandby(key) != null : transaction.hasSent(key)) {
      throw KeyedEntries.duplicate(key);
    }
    return STANDBY;
  }
}
