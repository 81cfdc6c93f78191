package io.warrenmq.runtime.rabbitmq;

import io.warrenmq.QueueStats;
import io.warrenmq.runtime.backend.Administration;
import io.warrenmq.runtime.backend.dispatch.Dispatcher;
import io.warrenmq.runtime.backend.metrics.Monitor;
import io.warrenmq.runtime.rabbitmq.consume.QueueConsumer;
import io.warrenmq.runtime.rabbitmq.topology.TopologyDeclarer;
import io.warrenmq.runtime.support.FatalError;
import java.util.Collection;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** RabbitMQ's counts of the queues that this instance uses, beside what this instance has done. */
record RabbitMonitor(
    Administration administration,
    Supplier<Optional<String>> outage,
    FatalError fatal,
    TopologyDeclarer declarer,
    Collection<QueueConsumer> queueConsumers)
    implements Monitor {
  @Override
  public Condition condition() {
    Set<String> stuck =
        queueConsumers.stream()
            .map(QueueConsumer::dispatcher)
            .filter(Dispatcher::isStuck)
            .map(Dispatcher::queue)
            .collect(Collectors.toSet());
    return new Condition(fatal.reason(), outage.get().orElse(null), false, 0, stuck);
  }

  @Override
  public CompletableFuture<Reading> read() {
    return administration
        .queues()
        .thenApply(all -> new Reading(all.stream().map(this::withTotals).toList(), null));
  }

  private QueueReading withTotals(QueueStats stats) {
    return new QueueReading(stats, declarer.totals(stats.name()));
  }
}
