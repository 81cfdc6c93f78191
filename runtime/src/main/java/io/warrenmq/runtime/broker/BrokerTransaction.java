package io.warrenmq.runtime.broker;

import io.warrenmq.KeyOutcome;
import io.warrenmq.OnDuplicate;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Confirm;
import io.warrenmq.runtime.backend.Destination;
import io.warrenmq.runtime.backend.Envelope;
import io.warrenmq.runtime.backend.Transaction;
import io.warrenmq.runtime.backend.WhenFull;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Its sends are stored like any other, and only memory knows that they are uncommitted. So a crash
 * delivers them. All else is done at the commit, in the order that it was asked for.
 */
final class BrokerTransaction implements Transaction {
  private record ScopedKey(Queue scope, String key) {}

  /** What it remembers of a send, beyond the key, and of each of its entries. */
  private static final int SEND_BYTES = 160;

  private static final int ENTRY_BYTES = Integer.BYTES + Long.BYTES;

  private final Engine engine;
  private final Entries entries;

  // For the broker's thread.
  private final List<Runnable> atCommit = new ArrayList<>();
  private final List<Runnable> atRollback = new ArrayList<>();
  private final Map<ScopedKey, Long> cancelled = new HashMap<>();
  private long bytes;
  private boolean ended;

  BrokerTransaction(Engine engine) {
    this.engine = engine;
    entries = engine.entries;
  }

  @Override
  public void send(Destination destination, Envelope envelope, Confirm confirm) {
    Line.ofApplication(engine, WhenFull.FAIL, this).send(destination, envelope, null, confirm);
  }

  @Override
  public CompletableFuture<KeyOutcome> cancel(Destination destination, String key) {
    return engine.calls.ask(
        () -> {
          checkOpen();
          Queue queue = engine.catalog.queueOf(destination);
          cancelled.put(new ScopedKey(queue, key), engine.ledger.lastNumber());
          atCommit.add(() -> engine.keys.cancel(queue, key));
          return engine.keys.foreseeCancel(queue, key);
        });
  }

  @Override
  public CompletableFuture<KeyOutcome> reschedule(
      Destination destination, String key, Instant dueAt) {
    return engine.calls.ask(
        () -> {
          checkOpen();
          Queue queue = engine.catalog.queueOf(destination);
          long due = Send.dueTime(dueAt, engine.freshNow());
          atCommit.add(() -> engine.keys.reschedule(queue, key, due));
          return engine.keys.foreseeReschedule(queue, key);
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

  private CompletableFuture<Void> end(List<Runnable> steps) {
    return engine.calls.run(
        () -> {
          checkOpen();
          ended = true;
          steps.forEach(Runnable::run);
          entries.account(-bytes);
        });
  }

  void checkOpen() {
    if (ended) {
      throw new WarrenException("The transaction has ended");
    }
  }

  /** The entries with that key and up to this number will be cancelled by the commit. */
  long cancelledUpTo(Queue scope, String key) {
    return cancelled.getOrDefault(new ScopedKey(scope, key), 0L);
  }

  /** Keeps the entries of one send from delivery. */
  void hold(Queue scope, OutgoingMetadata metadata, int[] slots) {
    long[] numbers = Arrays.stream(slots).mapToLong(entries::number).toArray();
    Supplier<int[]> stillStored =
        () ->
            IntStream.range(0, slots.length)
                .filter(i -> entries.isStored(slots[i], numbers[i]))
                .map(i -> slots[i])
                .toArray();
    for (int slot : slots) {
      entries.setPlace(slot, Place.UNCOMMITTED);
      engine.keys.file(slot, false);
    }
    // Not the metadata itself, whose headers may be large.
    String key = metadata.getKey().orElse(null);
    OnDuplicate rule = metadata.getOnDuplicate();
    long more = SEND_BYTES + (key == null ? 0 : key.length()) + (long) slots.length * ENTRY_BYTES;
    bytes += more;
    entries.account(more);
    atCommit.add(() -> release(scope, key, rule, stillStored.get()));
    atRollback.add(() -> remove(stillStored.get()));
  }

  /** KEEP is decided only now: a message that waited earlier may have run before the commit. */
  private void release(Queue scope, @Nullable String key, OnDuplicate rule, int[] slots) {
    if (key != null
        && rule == OnDuplicate.KEEP
        && engine.keys.newestWaiting(scope, key).length > 0) {
      remove(slots);
      return;
    }
    if (key != null && rule == OnDuplicate.REPLACE) {
      remove(engine.keys.takeBackWaiting(scope, key));
    }
    for (int slot : slots) {
      if (entries.queue(slot).isDeleted()) {
        engine.ledger.remove(slot);
      } else {
        engine.keys.file(slot, true);
        engine.intake.schedule(slot);
      }
    }
  }

  private void remove(int[] slots) {
    Arrays.stream(slots).forEach(engine.ledger::remove);
  }
}
