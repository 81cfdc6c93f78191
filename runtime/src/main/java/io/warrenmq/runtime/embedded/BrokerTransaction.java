package io.warrenmq.runtime.embedded;

import static java.util.Objects.requireNonNull;

import io.warrenmq.KeyOutcome;
import io.warrenmq.OnDuplicate;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Confirm;
import io.warrenmq.runtime.backend.Transaction;
import io.warrenmq.runtime.backend.WhenFull;
import io.warrenmq.runtime.backend.ability.KeyOperations;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.embedded.index.Slots;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Its sends are stored like any other, and only memory knows that they are uncommitted. So a crash
 * delivers them. All else is done at the commit, in the order that it was asked for.
 */
final class BrokerTransaction implements Transaction, KeyOperations {

  /** What it remembers of a send, of its key beyond the text, and of each of its entries. */
  private static final int SEND_BYTES = 160;

  private static final int KEY_BYTES = 130;
  private static final int ENTRY_BYTES = Integer.BYTES + Long.BYTES;

  private final Engine engine;
  private final EntryTable entries;

  // For the broker's thread.
  private final List<Runnable> atCommit = new ArrayList<>();
  private final List<Runnable> atRollback = new ArrayList<>();
  private final Map<ScopedKey, Long> cancelled = new HashMap<>();
  private final List<HeldSend> keyed = new ArrayList<>();

  /** The keys that it has sent and not cancelled since. */
  private final Set<ScopedKey> sent = new HashSet<>();

  private long bytes;
  private boolean ended;
  private volatile boolean inDoubt;

  BrokerTransaction(Engine engine) {
    this.engine = engine;
    entries = engine.entries;
  }

  @Override
  public void send(Destination destination, Envelope envelope, Confirm confirm) {
    OrderedSender.ofApplication(engine, WhenFull.FAIL, this)
        .send(destination, envelope, null, confirm);
  }

  @Override
  public Optional<KeyOperations> keys() {
    return Optional.of(this);
  }

  @Override
  public CompletableFuture<KeyOutcome> cancel(Destination destination, String key) {
    return engine.calls.ask(
        () -> {
          checkOpen();
          QueueState queue = engine.registry.queueOf(destination);
          cancelled.put(new ScopedKey(queue, key), engine.writer.lastNumber());
          sent.remove(new ScopedKey(queue, key));
          atCertainCommit(() -> engine.keys.cancel(queue, key));
          return engine.keys.predictCancel(queue, key);
        });
  }

  @Override
  public CompletableFuture<KeyOutcome> reschedule(
      Destination destination, String key, Instant dueAt) {
    return engine.calls.ask(
        () -> {
          checkOpen();
          QueueState queue = engine.registry.queueOf(destination);
          long due = SendCommand.dueTime(dueAt, engine.freshNow());
          atCertainCommit(() -> engine.keys.reschedule(queue, key, due));
          return engine.keys.predictReschedule(queue, key);
        });
  }

  @Override
  public CompletableFuture<Void> commit() {
    return end(atCommit);
  }

  @Override
  public CompletableFuture<Void> rollback() {
    return end(atRollback);
  }

  @Override
  public CompletableFuture<Void> endInDoubt() {
    inDoubt = true;
    return end(atCommit);
  }

  private void atCertainCommit(Runnable keyChange) {
    atCommit.add(
        () -> {
          if (!inDoubt) {
            keyChange.run();
          }
        });
  }

  private CompletableFuture<Void> end(List<Runnable> steps) {
    return engine.calls.run(
        () -> {
          checkOpen();
          ended = true;
          Set<ScopedKey> contested = engine.heldSends.hasStandbys() ? keysInQueues() : Set.of();
          steps.forEach(Runnable::run);
          keyed.forEach(send -> engine.heldSends.review(requireNonNull(send.key)));
          contested.forEach(engine.heldSends::review);
          entries.account(-bytes);
        });
  }

  /** A send through an exchange holds its key in each queue that it was routed to. */
  private Set<ScopedKey> keysInQueues() {
    Set<ScopedKey> keys = new LinkedHashSet<>();
    for (HeldSend send : keyed) {
      for (int slot : send.slots()) {
        keys.add(new ScopedKey(entries.queue(slot), requireNonNull(send.key).key()));
      }
    }
    return keys;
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
    // After a cancel the commit itself removes the other messages, so there is nothing to insist
    // on.
    ScopedKey key = send.key;
    boolean exclusive = key != null && rule == OnDuplicate.FAIL && cancelledUpTo(key) == 0;
    QueueState exclusiveIn = exclusive ? requireNonNull(key).scope() : null;
    for (int slot : send.slots()) {
      engine.keys.moveKey(
          slot,
          entries.queue(slot) == exclusiveIn
              ? KeyedEntries.KeySpace.EXCLUSIVE
              : KeyedEntries.KeySpace.UNCOMMITTED);
    }
    remember(
        send,
        exclusive ? () -> engine.heldSends.deliver(send) : () -> release(send, rule),
        () -> engine.heldSends.remove(send));
  }

  /** For a send whose key another open transaction has. */
  void holdAsStandby(HeldSend send) {
    engine.heldSends.addOpenStandby(send);
    remember(
        send,
        () -> engine.heldSends.endStandby(send, true),
        () -> engine.heldSends.endStandby(send, false));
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
    HeldSends held = engine.heldSends;
    ScopedKey key = send.key;
    if (key == null || inDoubt) {
      held.deliver(send);
    } else if (rule != OnDuplicate.KEEP) {
      if (rule == OnDuplicate.REPLACE) {
        Arrays.stream(engine.keys.takeBackReplaced(key.scope(), key.key()))
            .forEach(engine.writer::remove);
      }
      held.deliver(send);
      held.supersede(key);
    } else if (engine.keys.hasWaiting(key.scope(), key.key(), 0)) {
      held.remove(send);
    } else if (engine.keys.exclusiveUncommitted(key.scope(), key.key()) != Slots.NONE) {
      held.addCommittedStandby(send);
    } else {
      held.deliver(send);
    }
  }
}
