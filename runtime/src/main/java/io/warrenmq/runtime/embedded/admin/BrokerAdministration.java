package io.warrenmq.runtime.embedded.admin;

import io.warrenmq.InvalidValueException;
import io.warrenmq.KeyOutcome;
import io.warrenmq.MessageState;
import io.warrenmq.QueueStats;
import io.warrenmq.runtime.backend.Administration;
import io.warrenmq.runtime.backend.ability.Backups;
import io.warrenmq.runtime.backend.ability.Browsing;
import io.warrenmq.runtime.backend.ability.KeyOperations;
import io.warrenmq.runtime.backend.ability.Pausing;
import io.warrenmq.runtime.backend.ability.QueueMoves;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.policy.QueueDeletion;
import io.warrenmq.runtime.embedded.delivery.QueueDeliveries;
import io.warrenmq.runtime.embedded.loop.BrokerCalls;
import io.warrenmq.runtime.embedded.queue.EntryTable;
import io.warrenmq.runtime.embedded.queue.QueueState;
import io.warrenmq.runtime.embedded.send.KeyChanges;
import io.warrenmq.runtime.embedded.topology.QueueRegistry;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The administration API of the embedded broker. */
public record BrokerAdministration(
    BrokerCalls calls,
    EntryTable entries,
    QueueRegistry registry,
    QueueCounts counts,
    QueueScanner scanner,
    KeyChanges keyChanges,
    BulkOperations bulk,
    Backups backups)
    implements Administration, KeyOperations, Browsing, Pausing, QueueMoves, Backups {
  @Override
  public CompletableFuture<List<QueueStats>> queues() {
    return calls.read(
        () ->
            registry.queues().stream()
                .map(counts::of)
                .sorted(Comparator.comparing(QueueStats::name))
                .toList());
  }

  @Override
  public CompletableFuture<QueueStats> stats(Destination destination) {
    return calls.read(() -> counts.of(registry.queueOf(destination)));
  }

  @Override
  public CompletableFuture<KeyOutcome> cancel(Destination destination, String key) {
    return calls.ask(() -> keyChanges.cancel(registry.queueOf(destination), key));
  }

  @Override
  public CompletableFuture<KeyOutcome> reschedule(
      Destination destination, String key, Instant dueAt) {
    return calls.ask(
        () ->
            keyChanges.reschedule(registry.queueOf(destination), key, keyChanges.dueMicros(dueAt)));
  }

  @Override
  public Pages browse(Destination destination, MessageState state) {
    return new Browser(
        calls, entries, scanner, () -> scanner.inState(registry.queueOf(destination), state));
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
            QueueDeliveries.of(queue).withdrawAll();
          }
          queue.wake();
        });
  }

  @Override
  public CompletableFuture<Void> backup(Path directory) {
    return backups.backup(directory);
  }

  @Override
  public CompletableFuture<Void> delete(String name) {
    return calls.start(
        answer -> {
          QueueState queue = registry.queue(name);
          boolean hasConsumers = QueueDeliveries.of(queue).consumers.size() > 0;
          if (QueueDeletion.onlyEmpties(queue.temporary, queue.declared, hasConsumers)) {
            bulk.empty(queue, () -> answer.give(null));
          } else {
            registry.delete(queue, () -> answer.give(null));
          }
        });
  }
}
