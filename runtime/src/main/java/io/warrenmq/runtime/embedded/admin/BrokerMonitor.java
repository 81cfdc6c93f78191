package io.warrenmq.runtime.embedded.admin;

import io.warrenmq.runtime.backend.metrics.Monitor;
import io.warrenmq.runtime.backend.metrics.Timing;
import io.warrenmq.runtime.embedded.journal.Journal;
import io.warrenmq.runtime.embedded.loop.BrokerCalls;
import io.warrenmq.runtime.embedded.loop.BrokerStatus;
import io.warrenmq.runtime.embedded.queue.QueueState;
import io.warrenmq.runtime.embedded.records.QueueOptions;
import io.warrenmq.runtime.embedded.topology.QueueRegistry;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Reads the broker's metrics on demand, so that they cost nothing in between. */
public record BrokerMonitor(
    BrokerCalls calls,
    QueueRegistry registry,
    QueueCounts counts,
    Journal journal,
    Timing syncs,
    BrokerStatus status)
    implements Monitor {

  @Override
  public Condition condition() {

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
      // Read on the caller's thread, since a throw on the broker's thread would stop the store.
      freeBytes = journal.usableDiskBytes();
    } catch (UncheckedIOException e) {
      return CompletableFuture.failedFuture(e);
    }
    return calls.read(() -> new Reading(queues(), store(freeBytes)));
  }

  private List<QueueReading> queues() {
    return registry.queues().stream()
        .filter(BrokerMonitor::isPermanent)
        .map(queue -> new QueueReading(counts.of(queue), queue.totals))
        .toList();
  }

  private static boolean isPermanent(QueueState queue) {
    QueueOptions options = queue.options();
    return !queue.temporary
        && (options == null || options.lifetime().equals(QueueOptions.Lifetime.DURABLE));
  }

  private StoreReading store(long freeBytes) {
    long usedBytes = journal.usedBytes() + journal.room();
    return new StoreReading(usedBytes, freeBytes, syncs, status.unheardBroadcasts());
  }
}
