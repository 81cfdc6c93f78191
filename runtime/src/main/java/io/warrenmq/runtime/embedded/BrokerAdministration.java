package io.warrenmq.runtime.embedded;

import io.warrenmq.InvalidValueException;
import io.warrenmq.KeyOutcome;
import io.warrenmq.MessageState;
import io.warrenmq.QueueStats;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Administration;
import io.warrenmq.runtime.backend.ability.Backups;
import io.warrenmq.runtime.backend.ability.Browsing;
import io.warrenmq.runtime.backend.ability.KeyOperations;
import io.warrenmq.runtime.backend.ability.Pausing;
import io.warrenmq.runtime.backend.ability.QueueMoves;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.embedded.journal.Snapshot;
import io.warrenmq.runtime.embedded.journal.disk.FileDisk;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** Looking and steering, for the embedded broker. */
public final class BrokerAdministration
    implements Administration, KeyOperations, Browsing, Pausing, QueueMoves, Backups {
  private final Engine engine;
  private final BrokerCalls calls;
  private final QueueRegistry registry;
  private final BulkOperations bulk;
  private final Executor backups;

  BrokerAdministration(Engine engine, Executor backups) {
    this.engine = engine;
    this.backups = backups;
    calls = engine.calls;
    registry = engine.registry;
    bulk = engine.bulk;
  }

  @Override
  public CompletableFuture<List<QueueStats>> queues() {
    return calls.read(
        () ->
            registry.queues().stream()
                .map(queue -> QueueCounts.of(engine, queue))
                .sorted(Comparator.comparing(QueueStats::name))
                .toList());
  }

  @Override
  public CompletableFuture<QueueStats> stats(Destination destination) {
    return calls.read(() -> QueueCounts.of(engine, registry.queueOf(destination)));
  }

  @Override
  public CompletableFuture<KeyOutcome> cancel(Destination destination, String key) {
    return calls.ask(() -> engine.keys.cancel(registry.queueOf(destination), key));
  }

  @Override
  public CompletableFuture<KeyOutcome> reschedule(
      Destination destination, String key, Instant dueAt) {
    return calls.ask(
        () ->
            engine.keys.reschedule(
                registry.queueOf(destination), key, SendCommand.dueTime(dueAt, engine.freshNow())));
  }

  @Override
  public Pages browse(Destination destination, MessageState state) {
    return new Browser(engine, destination, state);
  }

  @Override
  public CompletableFuture<Long> redrive(Destination destination, long max) {
    return calls.start(
        answer -> bulk.redrive(registry.queueOf(destination), max, id -> true, answer));
  }

  @Override
  public CompletableFuture<Long> redrive(Destination destination, String id) {
    return calls.start(
        answer ->
            bulk.redrive(
                registry.queueOf(destination), 1, found -> found.toString().equals(id), answer));
  }

  @Override
  public CompletableFuture<Long> purge(Destination destination, MessageState state) {
    return calls.start(answer -> bulk.purge(registry.queueOf(destination), state, answer::give));
  }

  @Override
  public CompletableFuture<Long> move(String fromQueue, String toQueue) {
    return calls.start(
        answer -> {
          QueueState from = registry.queue(fromQueue);
          QueueState to = registry.ensureQueue(toQueue);
          if (from == to || to.temporary) {
            throw new InvalidValueException(
                "The messages of the %s can move only to another, durable queue"
                    .formatted(from.address()));
          }
          bulk.move(from, to, answer::give);
        });
  }

  @Override
  public CompletableFuture<Void> setPaused(Destination destination, boolean paused) {
    return calls.run(
        () -> {
          QueueState queue = registry.queueOf(destination);
          registry.setPaused(queue, paused);
          if (paused) {
            queue.deliveries.withdrawAll();
          }
          queue.wake();
        });
  }

  @Override
  public CompletableFuture<Void> delete(String name) {
    return calls.start(
        answer -> {
          QueueState queue = registry.queue(name);
          if (queue.temporary || (!queue.declared && queue.deliveries.consumers.size() == 0)) {
            registry.delete(queue, () -> answer.give(null));
          } else {
            bulk.empty(queue, () -> answer.give(null));
          }
        });
  }

  @Override
  public CompletableFuture<Void> backup(Path directory) {
    return calls.start(
        answer -> {
          engine.writer.flushBatches();
          Snapshot snapshot = engine.journal.snapshot();
          backups.execute(
              () -> {
                Runnable reply = copy(snapshot, directory, answer);
                engine.mailbox.complete(snapshot::close);
                engine.mailbox.complete(reply);
              });
        });
  }

  private static Runnable copy(Snapshot snapshot, Path directory, BrokerCalls.Answer<Void> answer) {
    try (FileDisk target = FileDisk.lockEmpty(directory)) {
      snapshot.copyTo(target);
      return () -> answer.give(null);
    } catch (WarrenException refusal) {
      return () -> answer.refuse(refusal);
    } catch (IOException | RuntimeException | Error e) {
      return () ->
          answer.refuse(new WarrenException("The backup to " + directory + " failed: " + e, e));
    }
  }
}
