package io.warrenmq.runtime.broker;

import io.warrenmq.InvalidValueException;
import io.warrenmq.KeyOutcome;
import io.warrenmq.Limits;
import io.warrenmq.MessageState;
import io.warrenmq.QueueStats;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Administration;
import io.warrenmq.runtime.backend.Destination;
import io.warrenmq.runtime.backend.Micros;
import io.warrenmq.runtime.broker.index.Slots;
import io.warrenmq.runtime.broker.index.SortedSlots;
import io.warrenmq.runtime.journal.FileDisk;
import io.warrenmq.runtime.journal.Snapshot;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** Looking and steering, for the embedded broker. */
final class BrokerAdministration implements Administration {
  private final Engine engine;
  private final Calls calls;
  private final Catalog catalog;
  private final Sweeps sweeps;
  private final Executor backups;

  BrokerAdministration(Engine engine, Executor backups) {
    this.engine = engine;
    this.backups = backups;
    calls = engine.calls;
    catalog = engine.catalog;
    sweeps = new Sweeps(engine);
  }

  @Override
  public CompletableFuture<List<QueueStats>> queues() {
    return calls.read(
        () ->
            catalog.queues().stream()
                .map(this::stats)
                .sorted(Comparator.comparing(QueueStats::name))
                .toList());
  }

  @Override
  public CompletableFuture<QueueStats> stats(Destination destination) {
    return calls.read(() -> stats(catalog.queueOf(destination)));
  }

  private QueueStats stats(Queue queue) {
    Queue dead = catalog.findQueue(queue.policy().deadLetterQueue(queue.name()));
    int inFlight = queue.feed.inFlight();
    int reserved = queue.feed.offers().size() - inFlight;
    int ready = queue.ready.size() + queue.blocked.size() + queue.leaving.size() + reserved;
    return new QueueStats(
        queue.name(),
        ready,
        queue.delayed.size(),
        inFlight,
        dead == null ? 0 : dead.deadLettersFrom(queue.address()),
        queue.feed.consumers(),
        ready == 0 ? Duration.ZERO : oldestReadyAge(queue),
        queue.paused);
  }

  /** The oldest is the first of some priority, or is reserved. */
  private Duration oldestReadyAge(Queue queue) {
    long now = engine.freshNow();
    long oldest = now;
    for (SortedSlots slots : List.of(queue.ready, queue.blocked)) {
      for (int priority = 0; priority <= Limits.MAX_PRIORITY; priority++) {
        int slot = slots.after(Entries.turnKey(priority), 0).slot();
        oldest = slot == Slots.NONE ? oldest : Math.min(oldest, engine.entries.due(slot));
      }
    }
    for (Offer offer : queue.feed.offers()) {
      oldest = offer.isReserved() ? Math.min(oldest, engine.entries.due(offer.slot)) : oldest;
    }
    return Micros.toDuration(now - oldest);
  }

  @Override
  public CompletableFuture<KeyOutcome> cancel(Destination destination, String key) {
    return calls.ask(() -> engine.keys.cancel(catalog.queueOf(destination), key));
  }

  @Override
  public CompletableFuture<KeyOutcome> reschedule(
      Destination destination, String key, Instant dueAt) {
    return calls.ask(
        () ->
            engine.keys.reschedule(
                catalog.queueOf(destination), key, Send.dueTime(dueAt, engine.freshNow())));
  }

  @Override
  public Pages browse(Destination destination, MessageState state) {
    return new Browser(engine, destination, state);
  }

  @Override
  public CompletableFuture<Long> redrive(Destination destination, long max) {
    return calls.start(
        answer -> sweeps.redrive(catalog.queueOf(destination), max, id -> true, answer));
  }

  @Override
  public CompletableFuture<Long> redrive(Destination destination, String id) {
    return calls.start(
        answer ->
            sweeps.redrive(
                catalog.queueOf(destination), 1, found -> found.toString().equals(id), answer));
  }

  @Override
  public CompletableFuture<Long> purge(Destination destination, MessageState state) {
    return calls.start(answer -> sweeps.purge(catalog.queueOf(destination), state, answer::give));
  }

  @Override
  public CompletableFuture<Long> move(String fromQueue, String toQueue) {
    return calls.start(
        answer -> {
          Queue from = catalog.queueOf(Destination.queue(fromQueue));
          Queue to = catalog.ensureQueue(toQueue);
          if (from == to || to.temporary) {
            throw new InvalidValueException(
                "The messages of the %s can move only to another, durable queue"
                    .formatted(from.address()));
          }
          sweeps.move(from, to, answer::give);
        });
  }

  @Override
  public CompletableFuture<Void> setPaused(Destination destination, boolean paused) {
    return calls.run(
        () -> {
          Queue queue = catalog.queueOf(destination);
          catalog.setPaused(queue, paused);
          if (paused) {
            queue.feed.withdrawAll();
          }
          queue.wake();
        });
  }

  @Override
  public CompletableFuture<Void> delete(String name) {
    return calls.start(
        answer -> {
          Queue queue = catalog.queueOf(Destination.queue(name));
          if (queue.temporary || (!queue.declared && queue.feed.consumers() == 0)) {
            catalog.delete(queue);
          }
          sweeps.empty(queue, () -> answer.give(null));
        });
  }

  @Override
  public CompletableFuture<Void> backup(Path directory) {
    return calls.start(
        answer -> {
          engine.ledger().writePacks();
          Snapshot snapshot = engine.journal().snapshot();
          backups.execute(
              () -> {
                Runnable reply = copy(snapshot, directory, answer);
                engine.mailbox.complete(snapshot::close);
                engine.mailbox.complete(reply);
              });
        });
  }

  private static Runnable copy(Snapshot snapshot, Path directory, Calls.Answer<Void> answer) {
    try (FileDisk target = FileDisk.lock(directory)) {
      if (!target.list().stream().allMatch("lost+found"::equals)) {
        throw new InvalidValueException(
            "A backup needs an empty directory, and " + directory + " is not");
      }
      snapshot.copyTo(target);
      return () -> answer.give(null);
    } catch (WarrenException refusal) {
      return () -> answer.refuse(refusal);
    } catch (IOException | RuntimeException e) {
      return () ->
          answer.refuse(new WarrenException("The backup to " + directory + " failed: " + e, e));
    }
  }
}
