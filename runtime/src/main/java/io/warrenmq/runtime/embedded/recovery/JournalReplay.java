package io.warrenmq.runtime.embedded.recovery;

import static io.warrenmq.runtime.embedded.loop.FaultLog.LOG;

import io.warrenmq.runtime.embedded.index.SlotTable;
import io.warrenmq.runtime.embedded.index.Slots;
import io.warrenmq.runtime.embedded.journal.Journal;
import io.warrenmq.runtime.embedded.journal.Replay;
import io.warrenmq.runtime.embedded.loop.BrokerStatus;
import io.warrenmq.runtime.embedded.queue.EntryTable;
import io.warrenmq.runtime.embedded.queue.QueueState;
import io.warrenmq.runtime.embedded.records.Body;
import io.warrenmq.runtime.embedded.records.Change;
import io.warrenmq.runtime.embedded.records.EntryState;
import io.warrenmq.runtime.embedded.storage.RecordWriter;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** Rebuilds the index from the journal, and collects the definitions for {@link QueueRecovery}. */
public final class JournalReplay implements Replay {

  private final EntryTable entries;
  private final QueueState.Factory factory;
  private final BrokerStatus status;
  private final SlotTable byNumber = new SlotTable();
  private final Map<Long, QueueState> queuesById = new HashMap<>();
  private final Map<Long, Change> definitions = new TreeMap<>();
  private final Set<Long> undefined = new HashSet<>();
  private long highestNumber;
  private long lastBodyEnd;
  private @Nullable QueueState lastQueue;

  public JournalReplay(EntryTable entries, QueueState.Factory factory, BrokerStatus status) {
    this.entries = entries;
    this.factory = factory;
    this.status = status;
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
      definitions.put(noteNumber(queue.id()), change);
    } else if (change instanceof Change.ExchangeDefined exchange) {
      definitions.put(noteNumber(exchange.id()), change);
    } else if (change instanceof Change.BindingDefined definition) {
      definitions.put(noteNumber(definition.id()), change);
    } else if (change instanceof Change.Undefined gone) {
      definitions.remove(gone.id());
      undefined.add(noteNumber(gone.id()));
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
      // If no body precedes the put, the body is damaged, and the entry keeps any older copy.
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
    noteNumber(number);
    return isNew ? Slots.NONE : byNumber.find(hash(number), slot -> entries.number(slot) == number);
  }

  /**
   * Gives consecutive numbers adjacent cells, since replay meets them together: fewer cache misses.
   */
  private static int hash(long number) {
    return (int) (SlotTable.mix(number >> 3) + (number & 7));
  }

  private long noteNumber(long number) {
    highestNumber = Math.max(highestNumber, number);
    return number;
  }

  public long highestNumber() {
    return highestNumber;
  }

  /** The live queues, exchanges and bindings, oldest first. */
  Collection<Change> definitions() {
    return definitions.values();
  }

  boolean isDeleted(QueueState queue) {
    return undefined.contains(queue.id);
  }

  QueueState queue(long id) {
    if (lastQueue == null || lastQueue.id != id) {
      lastQueue = queuesById.computeIfAbsent(noteNumber(id), unused -> factory.create(id, false));
    }
    return lastQueue;
  }

  @Override
  public void salvaged(String damage) {
    LOG.errorf(
        "Salvage: %s. Messages that were sent there are lost, and those that were acked or"
            + " cancelled there will come again. A copy of a damaged file is kept beside it",
        damage);
    status.damageFound();
  }
}
