package io.warrenmq.runtime.rabbitmq;

import io.warrenmq.QueueStats;
import io.warrenmq.runtime.backend.metrics.Monitor;
import io.warrenmq.runtime.support.FatalError;
import java.util.Collection;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** RabbitMQ's counts of the queues that this instance uses, beside what this instance has done. */
final class RabbitMonitor implements Monitor {
  private final RabbitBackend backend;
  private final FatalError fatal;
  private final TopologyDeclarer declarer;
  private final Collection<QueueConsumer> queueConsumers;

  RabbitMonitor(
      RabbitBackend backend,
      FatalError fatal,
      TopologyDeclarer declarer,
      Collection<QueueConsumer> queueConsumers) {
    this.backend = backend;
    this.fatal = fatal;
    this.declarer = declarer;
    this.queueConsumers = queueConsumers;
  }

  @Override
  public Condition condition() {
    Set<String> stuck =
        queueConsumers.stream()
            .filter(QueueConsumer::isStuck)
            .map(QueueConsumer::queue)
            .collect(Collectors.toSet());
    return new Condition(fatal.reason(), backend.unreadyReason().orElse(null), false, 0, stuck);
  }

  @Override
  public CompletableFuture<Reading> read() {
    return backend
        .administration()
        .queues()
        .thenApply(all -> new Reading(all.stream().map(this::withTotals).toList(), null));
  }

  private QueueReading withTotals(QueueStats stats) {
    return new QueueReading(stats, declarer.totals(stats.name()));
  }
}
