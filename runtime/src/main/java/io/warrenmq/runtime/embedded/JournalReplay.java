package io.warrenmq.runtime.embedded;

import static io.warrenmq.runtime.embedded.FaultLog.LOG;

import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.embedded.index.SlotTable;
import io.warrenmq.runtime.embedded.index.Slots;
import io.warrenmq.runtime.embedded.journal.Journal;
import io.warrenmq.runtime.embedded.records.Body;
import io.warrenmq.runtime.embedded.records.Change;
import io.warrenmq.runtime.embedded.records.EntryState;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Builds the broker's state from the journal: first the index, and then each entry's place. */
final class JournalReplay implements Journal.Replay {

  private final Engine engine;
  private final EntryTable entries;
  private final SlotTable byNumber = new SlotTable();
  private final Map<Long, QueueState> queuesById = new HashMap<>();
  private final Map<Long, Change> definitions = new TreeMap<>();
  private final Set<Long> undefined = new HashSet<>();
  private long highestNumber;
  private long lastBodyEnd;
  private @Nullable QueueState lastQueue;

  JournalReplay(Engine engine) {
    this.engine = engine;
    entries = engine.entries;
  }

  @Override
  public void record(long position, ByteBuffer payload) {
    int length = payload.remaining();
    if (Body.isBody(payload)) {
      lastBodyEnd = position + Journal.RECORD_OVERHEAD + length;
      return;
    }
    Change change = Change.read(payload);
    if (change instanceof Change.Put put) {
      apply(put, position, length);
    } else if (change instanceof Change.Update update) {
      EntryState state = update.entry();
      ifPresent(state.number(), slot -> entries.overwrite(slot, state, queue(state.queue())));
    } else if (change instanceof Change.Remove remove) {
      remove(remove.numbers());
    } else if (change instanceof Change.Take take) {
      for (long number : take.numbers()) {
        ifPresent(number, slot -> entries.set(slot, EntryState.TAKEN, true));
      }
    } else if (change instanceof Change.QueueDefined queue) {
      definitions.put(seen(queue.id()), change);
    } else if (change instanceof Change.ExchangeDefined exchange) {
      definitions.put(seen(exchange.id()), change);
    } else if (change instanceof Change.BindingDefined binding) {
      definitions.put(seen(binding.id()), change);
    } else if (change instanceof Change.Undefined gone) {
      definitions.remove(gone.id());
      undefined.add(seen(gone.id()));
    }
  }

  private void apply(Change.Put put, long position, int length) {
    for (EntryState state : put.entries()) {
      int slot = find(state.number());
      if (slot == Slots.NONE) {
        slot = entries.add(state, queue(state.queue()), put.indexedFields());
        byNumber.add(hash(state.number()), slot);
      } else {
        entries.overwrite(slot, state, queue(state.queue()));
      }
      // Otherwise the body is damaged, and the entry keeps an older copy if it has one.
      if (position == lastBodyEnd) {
        long bodyPosition = position - Journal.RECORD_OVERHEAD - put.bodyLength();
        int share = RecordWriter.bytesOfPut(put.bodyLength(), length) / put.entries().size();
        entries.setBody(slot, bodyPosition, put.bodyLength(), share);
      }
    }
    remove(put.removed());
  }

  private void remove(long[] numbers) {
    for (long number : numbers) {
      int slot = find(number);
      if (slot != Slots.NONE) {
        byNumber.remove(hash(number), slot);
        entries.free(slot);
      }
    }
  }

  private void ifPresent(long number, IntConsumer action) {
    int slot = find(number);
    if (slot != Slots.NONE) {
      action.accept(slot);
    }
  }

  private int find(long number) {
    // Most puts are of new entries, whose numbers are above all before.
    boolean isNew = number > highestNumber;
    seen(number);
    return isNew ? Slots.NONE : byNumber.find(hash(number), slot -> entries.number(slot) == number);
  }

  /**
   * Near numbers stay near, since the log names them together and a miss costs more than a probe.
   */
  private static int hash(long number) {
    return (int) (SlotTable.mix(number >> 3) + (number & 7));
  }

  private long seen(long number) {
    highestNumber = Math.max(highestNumber, number);
    return number;
  }

  private QueueState queue(long id) {
    if (lastQueue == null || lastQueue.id != id) {
      lastQueue = queuesById.computeIfAbsent(seen(id), unused -> new QueueState(engine, id, false));
    }
    return lastQueue;
  }

  @Override
  public void salvaged(String damage) {
    LOG.errorf(
        "Salvage: %s. Messages that were sent there are lost, and those that were acked or"
            + " cancelled there will come again. A copy of a damaged file is kept beside it",
        damage);
    engine.status.damageFound();
  }

  /** Once the journal is open. */
  void finish() {
    engine.journal.raiseHighWater(highestNumber);
    define();
    Map<QueueState, Integer> lost = new LinkedHashMap<>();
    for (int slot = entries.nextUsed(0); slot != Slots.NONE; slot = entries.nextUsed(slot + 1)) {
      review(slot, lost);
    }
    lost.forEach(
        (queue, count) -> {
          LOG.errorf("%d messages of the %s are lost to disk damage", count, queue.address());
          engine.status.damageFound();
        });
    DueOrder.forEach(entries, slot -> entries.queue(slot).schedule(slot));
  }

  private void review(int slot, Map<QueueState, Integer> lost) {
    QueueState queue = entries.queue(slot);
    if (queue.id == EntryState.TEMPORARY || undefined.contains(queue.id)) {
      entries.free(slot);
      return;
    }
    if (!queue.isDefined()) {
      adopt(queue);
    }
    if (entries.position(slot) == EntryTable.NO_BODY) {
      lost.merge(queue, 1, Integer::sum);
      engine.writer.remove(slot);
    } else {
      engine.isolation.noteCrash(slot);
    }
  }

  private void define() {
    QueueRegistry registry = engine.registry;
    List<Change.BindingDefined> bindings = new ArrayList<>();
    for (Change definition : definitions.values()) {
      if (definition instanceof Change.QueueDefined queue) {
        // Two of one name mean that damage has hidden a deletion.
        String name =
            registry.findQueue(queue.name()) == null ? queue.name() : salvagedName(queue.id());
        registry.addQueue(queue(queue.id()), name, queue.options()).paused = queue.paused();
      } else if (definition instanceof Change.ExchangeDefined exchange) {
        QueueState delayedMessages = queue(exchange.id());
        registry.addExchange(delayedMessages, exchange.name(), exchange.type(), exchange.options());
        delayedMessages.paused = exchange.paused();
      } else if (definition instanceof Change.BindingDefined binding) {
        bindings.add(binding);
      }
    }
    Set<Destination> ends =
        registry.allQueues().stream().map(QueueState::address).collect(Collectors.toSet());
    for (Change.BindingDefined binding : bindings) {
      if (ends.contains(binding.link().source()) && ends.contains(binding.link().target())) {
        engine.bindings.add(binding);
      }
    }
    engine.writer.measure(registry.definitions());
  }

  private void adopt(QueueState nameless) {
    engine.registry.save(engine.registry.addQueue(nameless, salvagedName(nameless.id), null));
    LOG.errorf(
        "Damage has taken the name of a queue. Its messages are in the %s", nameless.address());
    engine.status.damageFound();
  }

  private static String salvagedName(long id) {
    return "salvaged-" + id;
  }
}
