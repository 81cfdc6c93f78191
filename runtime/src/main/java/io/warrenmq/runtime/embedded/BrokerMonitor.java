package io.warrenmq.runtime.embedded;

import io.warrenmq.runtime.backend.metrics.Monitor;
import io.warrenmq.runtime.embedded.records.QueueOptions;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Reads the broker's figures when they are asked for, so that they cost nothing in between. */
final class BrokerMonitor implements Monitor {
  private final Engine engine;

  BrokerMonitor(Engine engine) {
    this.engine = engine;
  }

  @Override
  public Condition condition() {
    BrokerStatus status = engine.status;
    return new Condition(
        status.failure().orElse(null),
        null,
        status.isFull(),
        status.damageReports(),
        status.stuckQueues());
  }

  @Override
  public CompletableFuture<Reading> read() {
    long freeBytes;
    try {
      // Asked here, since a throw on the broker's thread would stop the store.
      freeBytes = engine.journal.usableDiskBytes();
    } catch (UncheckedIOException e) {
      return CompletableFuture.failedFuture(e);
    }
    return engine.calls.read(() -> new Reading(queues(), store(freeBytes)));
  }

  private List<QueueReading> queues() {
    return engine.registry.queues().stream()
        .filter(BrokerMonitor::lasts)
        .map(queue -> new QueueReading(QueueCounts.of(engine, queue), queue.totals))
        .toList();
  }

  private static boolean lasts(QueueState queue) {
    QueueOptions options = queue.options();
    return !queue.temporary
        && (options == null || options.lifetime().equals(QueueOptions.Lifetime.DURABLE));
  }

  private StoreReading store(long freeBytes) {
    long usedBytes = engine.journal.usedBytes() + engine.journal.room();
    return new StoreReading(
        usedBytes, freeBytes, engine.commits.syncs, engine.status.unheardBroadcasts());
  }
}
