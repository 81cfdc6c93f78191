package io.warrenmq.runtime.embedded.send;

import static java.util.Objects.requireNonNull;

import io.warrenmq.KeyOutcome;
import io.warrenmq.OnDuplicate;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.embedded.index.Slots;
import io.warrenmq.runtime.embedded.queue.EntryTable;
import io.warrenmq.runtime.embedded.queue.QueueState;
import io.warrenmq.runtime.embedded.storage.RecordWriter;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What an open transaction has sent and asked for. Its sends are stored like any other, and the
 * journal does not mark them as uncommitted, so after a crash they are delivered. All else is done
 * at the commit, in the order that it was asked for.
 */
public final class TransactionState {

  /** Estimates of the memory for a held send, for its key beyond the text, and for each entry. */
  private static final int SEND_BYTES = 160;

  private static final int KEY_BYTES = 130;
  private static final int ENTRY_BYTES = Integer.BYTES + Long.BYTES;

  private final EntryTable entries;
  private final KeyedEntries keys;
  private final KeyChanges keyChanges;
  private final HeldSends heldSends;
  private final RecordWriter writer;

  private final List<Runnable> atCommit = new ArrayList<>();
  private final List<Runnable> atRollback = new ArrayList<>();
  private final Map<ScopedKey, Long> cancelled = new HashMap<>();
  private final List<HeldSend> keyed = new ArrayList<>();

  /** The keys that it has sent and not cancelled since. */
  private final Set<ScopedKey> sent = new HashSet<>();

  private long bytes;
  private boolean ended;
  private boolean inDoubt;

  public TransactionState(
      EntryTable entries,
      KeyedEntries keys,
      KeyChanges keyChanges,
      HeldSends heldSends,
      RecordWriter writer) {
    this.entries = entries;
    this.keys = keys;
    this.keyChanges = keyChanges;
    this.heldSends = heldSends;
    this.writer = writer;
  }

  KeyOutcome cancel(QueueState queue, String key) {
    cancelled.put(new ScopedKey(queue, key), writer.lastNumber());
    sent.remove(new ScopedKey(queue, key));
    atCertainCommit(() -> keyChanges.cancel(queue, key));
    return keyChanges.predictCancel(queue, key);
  }

  KeyOutcome reschedule(QueueState queue, String key, Instant dueAt) {
    long due = keyChanges.dueMicros(dueAt);
    atCertainCommit(() -> keyChanges.reschedule(queue, key, due));
    return keyChanges.predictReschedule(queue, key);
  }

  void commit() {
    end(atCommit);
  }

  void rollback() {
    end(atRollback);
  }

  /** Delivers every send, and changes no other message. */
  void endInDoubt() {
    inDoubt = true;
    end(atCommit);
  }

  private void atCertainCommit(Runnable keyChange) {
    atCommit.add(
        () -> {
          if (!inDoubt) {
            keyChange.run();
          }
        });
  }

  private void end(List<Runnable> steps) {
    checkOpen();
    ended = true;
    Set<ScopedKey> contested = heldSends.hasStandbys() ? keysInQueues() : Set.of();
    steps.forEach(Runnable::run);
    keyed.forEach(send -> heldSends.resolveStandbys(requireNonNull(send.key)));
    contested.forEach(heldSends::resolveStandbys);
    entries.account(-bytes);
  }

  /** A send through an exchange holds its key in each queue that it was routed to. */
  private Set<ScopedKey> keysInQueues() {
    Set<ScopedKey> found = new LinkedHashSet<>();
    for (HeldSend send : keyed) {
      for (int slot : send.slots()) {
        found.add(new ScopedKey(entries.queue(slot), requireNonNull(send.key).key()));
      }
    }
    return found;
  }

  void checkOpen() {
    if (ended) {
      throw new WarrenException("The transaction has ended");
    }
  }

  /** The entries with that key and up to this number will be cancelled by the commit. */
  long cancelledUpTo(ScopedKey key) {
    return cancelled.getOrDefault(key, 0L);
  }

  boolean hasSent(ScopedKey key) {
    return sent.contains(key);
  }

  /** Keeps a send from delivery until the commit. */
  void hold(HeldSend send, OnDuplicate rule) {
    // After a cancel, the commit removes the other messages, so the key need not be exclusive.
    ScopedKey key = send.key;
    boolean exclusive = key != null && rule == OnDuplicate.FAIL && cancelledUpTo(key) == 0;
    QueueState exclusiveIn = exclusive ? requireNonNull(key).scope() : null;
    for (int slot : send.slots()) {
      keys.moveKey(
          slot,
          entries.queue(slot) == exclusiveIn
              ? KeyedEntries.KeySpace.EXCLUSIVE
              : KeyedEntries.KeySpace.UNCOMMITTED);
    }
    remember(
        send,
        exclusive ? () -> heldSends.deliver(send) : () -> release(send, rule),
        () -> heldSends.remove(send));
  }

  /** For a send whose key another open transaction has. */
  void holdAsStandby(HeldSend send) {
    heldSends.addOpenStandby(send);
    remember(send, () -> heldSends.endStandby(send, true), () -> heldSends.endStandby(send, false));
  }

  private void remember(HeldSend send, Runnable onCommit, Runnable onRollback) {
    long more = SEND_BYTES + (long) send.slots().length * ENTRY_BYTES;
    if (send.key != null) {
      keyed.add(send);
      sent.add(send.key);
      more += KEY_BYTES + send.key.key().length();
    }
    bytes += more;
    entries.account(more);
    atCommit.add(onCommit);
    atRollback.add(onRollback);
  }

  /** KEEP is decided only now: a message that waited earlier may have run before the commit. */
  private void release(HeldSend send, OnDuplicate rule) {

    ScopedKey key = send.key;
    if (key == null || inDoubt) {
      heldSends.deliver(send);
    } else if (rule != OnDuplicate.KEEP) {
      if (rule == OnDuplicate.REPLACE) {
        Arrays.stream(keys.takeBackReplaced(key.scope(), key.key())).forEach(writer::remove);
      }
      heldSends.deliver(send);
      heldSends.supersede(key);
    } else if (keys.hasWaiting(key.scope(), key.key(), 0)) {
      heldSends.remove(send);
    } else if (keys.exclusiveUncommitted(key.scope(), key.key()) != Slots.NONE) {
      heldSends.addCommittedStandby(send);
    } else {
      heldSends.deliver(send);
    }
  }
}
