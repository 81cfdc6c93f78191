package io.warrenmq.runtime.embedded.storage;

import static io.warrenmq.runtime.embedded.loop.FaultLog.LOG;

import io.warrenmq.WarrenException;
import io.warrenmq.runtime.embedded.journal.Journal;
import io.warrenmq.runtime.embedded.journal.Position;
import io.warrenmq.runtime.embedded.journal.ReadRequest;
import io.warrenmq.runtime.embedded.loop.BrokerStatus;
import io.warrenmq.runtime.embedded.loop.GroupCommit;
import io.warrenmq.runtime.embedded.loop.Loop;
import io.warrenmq.runtime.embedded.queue.EntryTable;
import io.warrenmq.runtime.embedded.records.Body;
import io.warrenmq.runtime.support.Micros;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Loads bodies: recent ones from the journal's buffer, and others on the reader thread. */
public final class BodyLoader {
  /** The most that is loaded in one batch, unless one body is larger. */
  public static final int BATCH_BYTES = 1 << 20;

  public static final int BATCH_ENTRIES = 1024;

  /** The store stops if so many reads in a row, a second apart, find no room in the heap. */
  private static final int MAX_READS_WITHOUT_HEAP = 30;

  /** Sees each entry that is still stored, with its present body, in the order asked for. */
  public interface Visitor {
    /** Returns false if the journal has no room, and is then called again later. */
    boolean visit(int slot, Body body);
  }

  private final Loop loop;
  private final EntryTable entries;
  private final Journal journal;
  private final RecordWriter writer;
  private final BrokerLimits limits;
  private final GroupCommit commits;
  private final BrokerStatus status;
  private int openBatches;
  private int lastDamagedSegment;

  public BodyLoader(
      Loop loop,
      EntryTable entries,
      Journal journal,
      RecordWriter writer,
      BrokerLimits limits,
      GroupCommit commits,
      BrokerStatus status) {
    this.loop = loop;
    this.entries = entries;
    this.journal = journal;
    this.writer = writer;
    this.limits = limits;
    this.commits = commits;
    this.status = status;
  }

  public boolean isBusy() {
    return openBatches > 0;
  }

  /** The newest segment in which a body was found damaged, or zero. */
  int lastDamagedSegment() {
    return lastDamagedSegment;
  }

  /** {@code done} may run before this returns. */
  public void load(int[] slots, Visitor visitor, Runnable done) {
    openBatches++;
    new Batch(slots, visitor, done).fetch();
  }

  private final class Batch {
    private final int[] slots;
    private final long[] numbers;
    private final ReadRequest[] reads;
    private final Visitor visitor;
    private final Runnable done;
    private int next;
    private int readsWithoutHeap;

    Batch(int[] slots, Visitor visitor, Runnable done) {
      this.slots = slots;
      this.visitor = visitor;
      this.done = done;
      numbers = new long[slots.length];
      Arrays.setAll(numbers, i -> entries.number(slots[i]));
      reads = new ReadRequest[slots.length];
    }

    void fetch() {
      List<ReadRequest> cold = new ArrayList<>();
      ReadRequest read = null;
      for (int i = next; i < slots.length; i++) {
        if (entries.isStored(slots[i], numbers[i])) {
          long position = entries.position(slots[i]);
          if (read == null || read.position() != position) {
            read = new ReadRequest(position, entries.length(slots[i]));
            if (!journal.readRecent(read)) {
              cold.add(read);
            }
          }
          reads[i] = read;
        }
      }
      if (cold.isEmpty()) {
        visit();
      } else {
        journal.read(cold, this::visit);
      }
    }

    private void visit() {
      long start = journal.usedBytes();
      for (; next < slots.length; next++) {
        // Bounds a turn's writes, since one entry may be routed to thousands of queues.
        if (journal.usedBytes() - start > 2 * BATCH_BYTES) {
          loop.later(this::visit);
          return;
        }
        int slot = slots[next];
        if (!entries.isStored(slot, numbers[next])) {
          continue;
        }
        if (entries.position(slot) != reads[next].position()) {
          loop.later(this::fetch);
          return;
        }
        if (reads[next].lackedHeap()) {
          fetchLater(slot);
          return;
        }
        ByteBuffer payload = reads[next].payload();
        if (payload == null) {
          dropDamaged(slot);
        } else if (!visitor.visit(slot, Body.read(payload.duplicate()))) {
          limits.retryLater(this::visit);
          return;
        }
      }
      openBatches--;
      done.run();
    }

    private void fetchLater(int slot) {
      String fault =
          "The heap has no room for a message of %d bytes in the %s"
              .formatted(entries.length(slot), entries.queue(slot).address());
      if (++readsWithoutHeap == MAX_READS_WITHOUT_HEAP) {
        throw new WarrenException(fault + ". Raise -Xmx");
      }
      if (readsWithoutHeap == 1) {
        LOG.warnf("%s. Warren will try again", fault);
      }
      Arrays.fill(reads, null);
      loop.realTimers.create(() -> loop.later(this::fetch)).fireIn(Micros.SECOND);
    }
  }

  /** Removes an entry whose body is damaged, and reports the loss. */
  private void dropDamaged(int slot) {
    long position = entries.position(slot);
    String damage = journal.recordDamage(position, entries.length(slot));
    LOG.errorf(
        "A message of the %s, due at %s, is lost: %s. Check the disk",
        entries.queue(slot).address(), Micros.toInstant(entries.due(slot)), damage);
    status.damageFound();
    writer.remove(slot);
    commits.requestSync();
    lastDamagedSegment = Math.max(lastDamagedSegment, Position.segment(position));
  }
}
