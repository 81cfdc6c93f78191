package io.warrenmq.runtime.observe;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.warrenmq.runtime.backend.metrics.Monitor;
import io.warrenmq.runtime.backend.metrics.Monitor.Reading;
import io.warrenmq.runtime.backend.metrics.Monitor.StoreReading;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Keeps a set of meters for each tag that {@link QueueTags} gives, and one for the store. */
final class BackendMeters {
  private final MeterRegistry registry;
  private final Monitor monitor;
  private final Readings readings;

  // Guarded by the readings.
  private final QueueTags tags;
  private final Map<String, MeterGroup<QueueFigures>> queues = new HashMap<>();
  private @Nullable MeterGroup<StoreReading> store;

  BackendMeters(MeterRegistry registry, Monitor monitor, Set<String> declaredQueues) {
    this.tags = new QueueTags(declaredQueues);
    this.registry = registry;
    this.monitor = monitor;
    this.readings = new Readings(monitor, this::show);
  }

  /** {@code warren.up} always exists, so every scrape takes a reading and finds new queues. */
  void bind() {
    Gauge.builder("warren.up", readings, it -> it.refresh() ? 1 : 0)
        .description("1 if the back end gave its figures in time")
        .register(registry);
    readings.refresh();
  }

  private void show(Reading reading) {
    Set<String> gone = new HashSet<>(queues.keySet());
    tags.group(reading.queues())
        .forEach(
            (tag, figures) -> {
              gone.remove(tag);
              queues.computeIfAbsent(tag, unused -> metersOf(tag, figures)).update(figures);
            });
    gone.forEach(name -> requireNonNull(queues.remove(name)).remove());
    if (reading.store() != null) {
      if (store == null) {
        store = metersOf(reading.store());
      }
      store.update(reading.store());
    }
  }

  private MeterGroup<QueueFigures> metersOf(String tag, QueueFigures first) {
    var meters = new MeterGroup<>(registry, readings, Tags.of("queue", tag), first);
    meters.gauge("warren.queue.ready", "Due messages that wait", it -> it.levels().ready());
    meters.gauge("warren.queue.delayed", "Messages not yet due", it -> it.levels().delayed());
    meters.gauge("warren.queue.in.flight", "Messages with a handler", it -> it.levels().inFlight());
    meters.gauge("warren.queue.dead", "Dead letters from the queue", it -> it.levels().dead());
    meters.gauge("warren.queue.consumers", "Consumers of the queue", it -> it.levels().consumers());
    meters.gauge(
        "warren.queue.oldest.ready.age",
        "seconds",
        "How long the oldest ready message has been due",
        it -> it.levels().oldestReadySeconds());
    meters.counter("warren.messages.sent", "Messages that came", it -> it.counts().sent());
    meters.counter("warren.messages.acked", "Messages handled", it -> it.counts().acked());
    meters.counter(
        "warren.messages.retried",
        "Failed attempts that another follows",
        it -> it.counts().retried());
    meters.counter(
        "warren.messages.dead.lettered",
        "Messages that became dead letters",
        it -> it.counts().deadLettered());
    meters.timer(
        "warren.messages.lateness",
        "From a due time to the start of the attempt",
        it -> it.counts().attempts(),
        it -> it.counts().latenessMicros());
    return meters;
  }

  private MeterGroup<StoreReading> metersOf(StoreReading first) {
    var meters = new MeterGroup<>(registry, readings, Tags.empty(), first);
    meters.gauge("warren.store.used", "bytes", "The journal's size", it -> (double) it.usedBytes());
    meters.gauge(
        "warren.store.free", "bytes", "Room left on its disk", it -> (double) it.freeBytes());
    meters.gauge(
        "warren.store.full",
        "1 while sends meet the limit of the disk or the index",
        it -> monitor.condition().full() ? 1 : 0);
    meters.counter(
        "warren.store.damage",
        "Reports of damage on the disk",
        it -> monitor.condition().damageReports());
    meters.counter(
        "warren.broadcasts.unheard",
        "Broadcasts that no queue heard",
        it -> it.unheardBroadcasts());
    meters.timer(
        "warren.store.sync",
        "Waits for the disk to sync",
        it -> it.syncs().count(),
        it -> it.syncs().totalMicros());
    return meters;
  }
}
