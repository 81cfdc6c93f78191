package io.warrenmq.runtime.embedded.send;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.warrenmq.runtime.embedded.index.Slots;
import io.warrenmq.runtime.embedded.queue.EntryTable;
import io.warrenmq.runtime.embedded.storage.RecordWriter;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Delivers or removes held sends, and keeps the standbys.
 *
 * <p>A standby is a send whose key an open transaction has also sent. Waiting for that transaction
 * could deadlock with the database, and dropping the send would leave no message after a rollback.
 * A standby is dropped as soon as its queue has a committed, waiting message with the same key. It
 * is delivered once no open transaction has the key, and its own transaction, if any, has
 * committed. The journal stores a standby as an ordinary message, so after a crash it is delivered.
 */
public final class HeldSends {
  private final EntryTable entries;
  private final KeyedEntries keys;
  private final RecordWriter writer;
  private final Enqueuer enqueuer;

  /** Standbys whose own transaction is still open. */
  private final Map<ScopedKey, Set<HeldSend>> open = new HashMap<>();

  /** Standbys that wait only for other transactions. The first for each key is enough. */
  private final Map<ScopedKey, HeldSend> committed = new HashMap<>();

  public HeldSends(EntryTable entries, KeyedEntries keys, RecordWriter writer, Enqueuer enqueuer) {
    this.entries = entries;
    this.keys = keys;
    this.writer = writer;
    this.enqueuer = enqueuer;
  }

  void deliver(HeldSend send) {
    for (int slot : send.slots()) {
      if (entries.queue(slot).isDeleted()) {
        writer.remove(slot);
      } else {
        keys.moveKey(slot, KeyedEntries.KeySpace.COMMITTED);
        enqueuer.schedule(slot);
      }
    }
  }

  void remove(HeldSend send) {
    Arrays.stream(send.slots()).forEach(writer::remove);
  }

  boolean hasStandbys() {
    return !open.isEmpty() || !committed.isEmpty();
  }

  @Nullable HeldSend committedStandby(ScopedKey key) {
    return committed.get(key);
  }

  /** For a standby whose transaction is open, and will call {@link #endStandby}. */
  void addOpenStandby(HeldSend send) {
    markStandby(send);
    open.computeIfAbsent(requireNonNull(send.key), unused -> new LinkedHashSet<>()).add(send);
  }

  void endStandby(HeldSend send, boolean commit) {
    Set<HeldSend> others = open.get(send.key);
    if (others == null || !others.remove(send)) {
      return; // The standby has been dropped already.
    }
    if (others.isEmpty()) {
      open.remove(send.key);
    }
    if (commit) {
      addCommittedStandby(send);
    } else {
      remove(send);
    }
  }

  void addCommittedStandby(HeldSend send) {
    if (committed.putIfAbsent(requireNonNull(send.key), send) == null) {
      markStandby(send);
    } else {
      remove(send);
    }
  }

  private void markStandby(HeldSend send) {
    Arrays.stream(send.slots()).forEach(slot -> keys.moveKey(slot, KeyedEntries.KeySpace.STANDBY));
  }

  /** Drops or delivers the key's standbys, after a send or the end of a transaction. */
  void resolveStandbys(ScopedKey key) {
    if (!committed.containsKey(key) && !open.containsKey(key)) {
      return;
    }
    if (keys.newestWaiting(key.scope(), key.key()).length > 0) {
      dropStandbys(key);
    } else if (committed.containsKey(key) && !keys.hasUncommitted(key.scope(), key.key(), 0)) {
      deliver(requireNonNull(committed.remove(key)));
      dropStandbys(key);
    }
  }

  /** Drops the sends that are held for a key, since a later message has replaced them. */
  void supersede(ScopedKey key) {
    int exclusive = keys.exclusiveUncommitted(key.scope(), key.key());
    if (exclusive != Slots.NONE) {
      writer.remove(exclusive);
    }
    dropStandbys(key);
  }

  private void dropStandbys(ScopedKey key) {
    cancelStandby(key);
    requireNonNullElse(open.remove(key), Set.<HeldSend>of()).forEach(this::remove);
  }

  /** Returns whether the key had a committed standby. */
  boolean cancelStandby(ScopedKey key) {
    HeldSend send = committed.remove(key);
    if (send != null) {
      remove(send);
    }
    return send != null;
  }
}
