package io.warrenmq.runtime.embedded.admin;

import io.warrenmq.QueueStats;
import io.warrenmq.runtime.embedded.delivery.EmbeddedDelivery;
import io.warrenmq.runtime.embedded.delivery.QueueDeliveries;
import io.warrenmq.runtime.embedded.index.Slots;
import io.warrenmq.runtime.embedded.index.SortedSlots;
import io.warrenmq.runtime.embedded.loop.Loop;
import io.warrenmq.runtime.embedded.queue.EntryTable;
import io.warrenmq.runtime.embedded.queue.QueueState;
import io.warrenmq.runtime.embedded.topology.QueueRegistry;
import io.warrenmq.runtime.support.Micros;
import java.time.Duration;
import java.util.List;

/** Computes a queue's statistics. The cost grows only with its open deliveries. */
public record QueueCounts(Loop loop, EntryTable entries, QueueRegistry registry) {

  public QueueStats of(QueueState queue) {
    QueueState dead = registry.findDeadLetterQueue(queue);
    QueueDeliveries deliveries = QueueDeliveries.of(queue);
    int inFlight = deliveries.inFlight();
    int reserved = deliveries.open().size() - inFlight;
    int ready = queue.ready.size() + queue.blocked.size() + queue.deadLettering.size() + reserved;
    return new QueueStats(
        queue.name(),
        ready,
        queue.delayed.size(),
        inFlight,
        dead == null ? 0 : dead.deadLettersFrom(queue.address()),
        deliveries.consumers.size(),
        ready == 0 ? Duration.ZERO : oldestReadyAge(queue),
        queue.paused);
  }

  /** The oldest ready entry is either the first of its priority or reserved for a consumer. */
  private Duration oldestReadyAge(QueueState queue) {

    long now = loop.refreshNow();
    long oldest = now;
    for (SortedSlots slots : List.of(queue.ready, queue.blocked)) {
      for (int slot = slots.first();
          slot != Slots.NONE;
          slot = slots.after(EntryTable.priorityKey(entries.priority(slot) - 1), 0).slot()) {
        oldest = Math.min(oldest, entries.due(slot));
      }
    }
    for (EmbeddedDelivery delivery : QueueDeliveries.of(queue).open()) {
      oldest = delivery.isReserved() ? Math.min(oldest, entries.due(delivery.slot)) : oldest;
    }
    return Micros.toDuration(now - oldest);
  }
}
