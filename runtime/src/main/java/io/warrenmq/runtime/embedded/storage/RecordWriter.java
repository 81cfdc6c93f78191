package io.warrenmq.runtime.embedded.storage;

import io.warrenmq.Limits;
import io.warrenmq.runtime.embedded.journal.Journal;
import io.warrenmq.runtime.embedded.queue.EntryTable;
import io.warrenmq.runtime.embedded.records.Body;
import io.warrenmq.runtime.embedded.records.Change;
import io.warrenmq.runtime.embedded.records.EntryState;
import io.warrenmq.runtime.embedded.records.IndexedFields;
import io.warrenmq.runtime.embedded.records.RecordOutput;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/** Writes changes to the journal, and keeps the index's view of the journal in step. */
public final class RecordWriter {
  private static final long[] NO_NUMBERS = {};

  /** Upper bounds of the size of a put without its entries, and of one entry. */
  private static final int PUT_BYTES = 2 * Journal.RECORD_OVERHEAD + 64;

  private static final int ENTRY_BYTES = 64;

  private final Journal journal;
  private final EntryTable entries;
  private final RecordOutput head = new RecordOutput(256);
  private final RecordOutput record = new RecordOutput(256);
  private final NumberBatch removed = new NumberBatch(Change.Remove::new);
  private final NumberBatch taken = new NumberBatch(Change.Take::new);
  private boolean onlyAcksBatched = true;
  private long definitionBytes;
  private long measuredBytes;

  public RecordWriter(Journal journal, EntryTable entries) {
    this.journal = journal;
    this.entries = entries;
  }

  /** A number for an entry, a queue, an exchange or a binding. Numbers are never reused. */
  public long nextNumber() {
    journal.raiseHighWater(journal.highWater() + 1);
    return journal.highWater();
  }

  /** Every number so far is at most this. */
  public long lastNumber() {
    return journal.highWater();
  }

  /** An upper bound of what {@link #put} writes for that many entries, added or removed. */
  public int bytesToPut(Body body, int entryCount) {
    body.writeHead(head.clear());
    // A dead letter names its origin in its history, and once more in its entry.
    int origin = Math.min(head.size(), 2 * Limits.MAX_NAME_BYTES);
    return bytesToPut(body.encoded(), entryCount) + head.size() + origin;
  }

  /** The same for a message with no history. */
  public static int bytesToPut(ByteBuffer envelope, int entryCount) {
    int indexedFields = Math.min(envelope.remaining(), 2 * Limits.MAX_NAME_BYTES);
    return PUT_BYTES + envelope.remaining() + indexedFields + entryCount * ENTRY_BYTES;
  }

  /** Stores a body with these entries' state, and removes {@code replaced} atomically. */
  public void put(Body body, IndexedFields indexedFields, int[] slots, int[] replaced) {
    List<EntryState> states = new ArrayList<>(slots.length);
    boolean fresh = replaced.length == 0;
    for (int slot : slots) {
      states.add(entries.state(slot));
      fresh &= entries.position(slot) == EntryTable.NO_BODY;
    }
    // A new message may overtake batched acks, so that sends do not split the acks' record.
    if (!fresh || !onlyAcksBatched) {
      flushBatches();
    }
    long[] numbers = replaced.length == 0 ? NO_NUMBERS : new long[replaced.length];
    Arrays.setAll(numbers, i -> entries.number(replaced[i]));
    body.writeHead(head.clear());
    int length = head.size() + body.encoded().remaining();
    new Change.Put(length, states, numbers, indexedFields).write(record.clear());
    int bytes = bytesOfPut(length, record.size());
    journal.keepTogether(bytes);
    long position = journal.append(head.finish(), body.encoded().duplicate());
    journal.append(record.finish());
    for (int slot : slots) {
      entries.setBody(slot, position, length, bytes / slots.length);
    }
    for (int slot : replaced) {
      if (entries.isInFlight(slot)) {
        cancelInFlight(slot);
      } else {
        free(slot);
      }
    }
  }

  public static int bytesOfPut(int bodyLength, int putLength) {
    return 2 * Journal.RECORD_OVERHEAD + bodyLength + putLength;
  }

  /** Stores an entry's present state. */
  public void update(int slot) {
    if (!entries.queue(slot).isDeleted()) {
      write(new Change.Update(entries.state(slot)));
    }
  }

  public void take(int slot) {
    entries.set(slot, EntryState.TAKEN, true);
    taken.add(entries.number(slot));
    onlyAcksBatched = false;
  }

  public void ack(int slot) {
    if (!entries.has(slot, EntryTable.CANCELLED)) {
      removed.add(entries.number(slot));
    }
    free(slot);
  }

  /** Removes an entry. One in flight stays in memory until its handler ends, and is not retried. */
  public void remove(int slot) {
    onlyAcksBatched = false;
    if (entries.queue(slot).takeBack(slot)) {
      ack(slot);
    } else if (!entries.has(slot, EntryTable.CANCELLED)) {
      removed.add(entries.number(slot));
      cancelInFlight(slot);
    }
  }

  private void cancelInFlight(int slot) {
    entries.set(slot, EntryTable.CANCELLED, true);
    entries.dropBody(slot);
  }

  private void free(int slot) {
    entries.queue(slot).unschedule(slot);
    entries.free(slot);
  }

  public void write(Change change) {
    flushBatches();
    append(change);
  }

  public void define(Change definition) {
    write(definition);
    definitionBytes += sizeOf(definition);
  }

  /** Recomputes {@link #definitionBytes} from the live definitions. */
  public void measure(List<Change> definitions) {
    definitionBytes = definitions.stream().mapToLong(this::sizeOf).sum();
    measuredBytes = definitionBytes;
  }

  /** Whether most of {@link #definitionBytes} may be of deleted or overwritten definitions. */
  boolean isMeasureStale() {
    return definitionBytes > 2 * measuredBytes;
  }

  /** An upper bound of what the live definitions take in the journal. */
  long definitionBytes() {
    return definitionBytes;
  }

  private int sizeOf(Change change) {
    change.write(record.clear());
    return Journal.RECORD_OVERHEAD + record.size();
  }

  /** Removals go first, so that replay never sees two entries of one group taken at once. */
  public void flushBatches() {
    removed.write();
    taken.write();
    onlyAcksBatched = true;
  }

  private void append(Change change) {
    change.write(record.clear());
    journal.append(record.finish());
  }

  /** Entry numbers that will share one record. */
  private final class NumberBatch {
    private final long[] numbers = new long[1024];
    private final Function<long[], Change> toRecord;
    private int size;

    NumberBatch(Function<long[], Change> toRecord) {
      this.toRecord = toRecord;
    }

    void add(long number) {
      if (size == numbers.length) {
        flushBatches();
      }
      numbers[size++] = number;
    }

    void write() {
      if (size > 0) {
        append(toRecord.apply(Arrays.copyOf(numbers, size)));
        size = 0;
      }
    }
  }
}
