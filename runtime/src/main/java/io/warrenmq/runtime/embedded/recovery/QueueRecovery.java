package io.warrenmq.runtime.embedded.recovery;

import static io.warrenmq.runtime.embedded.loop.FaultLog.LOG;

import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.embedded.delivery.Settlements;
import io.warrenmq.runtime.embedded.index.Slots;
import io.warrenmq.runtime.embedded.loop.BrokerStatus;
import io.warrenmq.runtime.embedded.queue.EntryTable;
import io.warrenmq.runtime.embedded.queue.QueueState;
import io.warrenmq.runtime.embedded.records.Change;
import io.warrenmq.runtime.embedded.records.EntryState;
import io.warrenmq.runtime.embedded.storage.RecordWriter;
import io.warrenmq.runtime.embedded.topology.QueueRegistry;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** After the replay: defines the queues, reports losses, and schedules each entry. */
public record QueueRecovery(
    JournalReplay replay,
    EntryTable entries,
    QueueRegistry registry,
    RecordWriter writer,
    Settlements settlements,
    BrokerStatus status) {

  public void run() {
    define();
    Map<QueueState, Integer> lost = new LinkedHashMap<>();
    for (int slot = entries.nextUsed(0); slot != Slots.NONE; slot = entries.nextUsed(slot + 1)) {
      recoverEntry(slot, lost);
    }
    lost.forEach(
        (queue, count) -> {
          LOG.errorf("%d messages of the %s are lost to disk damage", count, queue.address());
          status.damageFound();
        });
    DueOrder.forEach(entries, slot -> entries.queue(slot).schedule(slot));
  }

  private void recoverEntry(int slot, Map<QueueState, Integer> lost) {
    QueueState queue = entries.queue(slot);
    if (queue.id == EntryState.TEMPORARY || replay.isDeleted(queue)) {
      entries.free(slot);
      return;
    }
    if (!queue.isDefined()) {
      defineAsSalvaged(queue);
    }
    if (entries.position(slot) == EntryTable.NO_BODY) {
      lost.merge(queue, 1, Integer::sum);
      writer.remove(slot);
    } else {
      settlements.noteCrash(slot);
    }
  }

  private void define() {
    for (Change definition : replay.definitions()) {
      if (definition instanceof Change.QueueDefined queue) {
        // Two queues of one name mean that damage has hidden a deletion.
        String name =
            registry.findQueue(queue.name()) == null ? queue.name() : salvagedName(queue.id());
        registry.addQueue(replay.queue(queue.id()), name, queue.options()).paused = queue.paused();
      } else if (definition instanceof Change.ExchangeDefined exchange) {
        QueueState delayedMessages = replay.queue(exchange.id());
        registry.addExchange(delayedMessages, exchange.name(), exchange.type(), exchange.options());
        delayedMessages.paused = exchange.paused();
      }
    }
    Set<Destination> defined =
        registry.allQueues().stream().map(QueueState::address).collect(Collectors.toSet());
    for (Change definition : replay.definitions()) {
      if (definition instanceof Change.BindingDefined bound
          && defined.contains(bound.binding().source())
          && defined.contains(bound.binding().target())) {
        registry.bindings.add(bound);
      }
    }
    writer.measure(registry.definitions());
  }

  private void defineAsSalvaged(QueueState nameless) {
    registry.save(registry.addQueue(nameless, salvagedName(nameless.id), null));
    LOG.errorf(
        "Damage has taken the name of a queue. Its messages are in the %s", nameless.address());
    status.damageFound();
  }

  private static String salvagedName(long id) {
    return "salvaged-" + id;
  }
}
