package io.warrenmq.runtime.embedded.storage;

import static java.util.Objects.requireNonNull;

import io.warrenmq.runtime.embedded.index.SlotList;
import io.warrenmq.runtime.embedded.index.Slots;
import io.warrenmq.runtime.embedded.journal.Journal;
import io.warrenmq.runtime.embedded.journal.JournalSizes;
import io.warrenmq.runtime.embedded.journal.Position;
import io.warrenmq.runtime.embedded.loop.GroupCommit;
import io.warrenmq.runtime.embedded.loop.Loop;
import io.warrenmq.runtime.embedded.queue.EntryTable;
import io.warrenmq.runtime.embedded.queue.QueueState;
import io.warrenmq.runtime.embedded.records.Body;
import io.warrenmq.runtime.embedded.records.Change;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Frees the journal's oldest segment when nothing in it is live, and copies live messages out of it
 * when that is worth it. Only the oldest segment is freed, so that an ack never goes before its
 * message.
 */
public final class Compactor {
  private static final int SLOTS_SCANNED_A_TURN = 1 << 16;

  /** Tolerated garbage, in segments. A backlog that drains in order then needs no copying. */
  private static final int TOLERATED_SEGMENTS = 4;

  private final Loop loop;
  private final EntryTable entries;
  private final Journal journal;
  private final JournalSizes sizes;
  private final RecordWriter writer;
  private final DiskBudget disk;
  private final BrokerLimits limits;
  private final BodyLoader loader;
  private final GroupCommit commits;
  private final Supplier<List<Change>> definitions;

  /** Every definition has been written in this segment or a later one. */
  private int definedSince;

  private boolean copying;
  private boolean blocked;

  public Compactor(
      Loop loop,
      EntryTable entries,
      Journal journal,
      JournalSizes sizes,
      RecordWriter writer,
      DiskBudget disk,
      BrokerLimits limits,
      BodyLoader loader,
      GroupCommit commits,
      Supplier<List<Change>> definitions) {
    this.loop = loop;
    this.entries = entries;
    this.journal = journal;
    this.sizes = sizes;
    this.writer = writer;
    this.disk = disk;
    this.limits = limits;
    this.loader = loader;
    this.commits = commits;
    this.definitions = definitions;
  }

  /** Whether it is copying, and not itself waiting for room. */
  public boolean isMakingRoom() {
    return copying && !blocked;
  }

  /** Whether a queue's deliveries must wait for compaction. If so, the queue is woken later. */
  public boolean holdsUp(QueueState queue) {
    boolean waits = isMakingRoom() && disk.isShortForCompaction();
    if (waits) {
      limits.retryLater(queue::wake);
    }
    return waits;
  }

  /** Call once a turn. */
  public void work() {

    if (writer.isMeasureStale()) {
      writer.measure(definitions.get());
    }
    if (!journal.canOverwrite(Journal.SEGMENT_OVERHEAD + writer.definitionBytes())) {
      return;
    }
    while (journal.oldestSegment() != journal.activeSegment()
        && entries.usage.entriesIn(journal.oldestSegment()) == 0) {
      if (!saveDefinitions()) {
        return;
      }
      writer.flushBatches();
      disk.updateRoomToKeep();
      journal.releaseOldest();
      commits.requestSync();
    }
    if (!copying
        && isWorthCopying()
        && (journal.oldestSegment() != journal.activeSegment() || journal.startNewSegment())) {
      copying = true;
      blocked = false;
      loop.later(new Pass(journal.oldestSegment())::scan);
    }
  }

  private boolean saveDefinitions() {

    if (definedSince <= journal.oldestSegment()) {
      if (journal.room() < 2 * writer.definitionBytes()
          && !journal.hasRoom(0, 2 * writer.definitionBytes())) {
        return false;
      }
      definedSince = journal.activeSegment();
      List<Change> live = definitions.get();
      live.forEach(writer::write);
      writer.measure(live);
    }
    return true;
  }

  private boolean isWorthCopying() {

    long live = entries.usage.liveBytes() + writer.definitionBytes();
    long garbage = journal.usedBytes() - live;
    long segments = journal.activeSegment() - journal.oldestSegment() + 1L;
    long overhead = segments * Journal.SEGMENT_OVERHEAD + writer.definitionBytes();
    return loader.lastDamagedSegment() >= journal.oldestSegment()
        || garbage > live + (long) TOLERATED_SEGMENTS * sizes.maxSegment()
        || disk.mustReclaim(garbage - overhead)
        || (disk.isUnderPressure()
            && garbage > Math.max(journal.largestSegmentBytes() / 2, live / 8));
  }

  /** Empties one segment. It takes no more records, so one scan finds all of its entries. */
  private final class Pass {
    private final int segment;

    /** For each entry, its body's offset in the high half and its slot in the low half. */
    private final long[] found;

    private int count;
    private int nextSlot;
    private int nextFound;

    Pass(int segment) {
      this.segment = segment;
      found = new long[entries.usage.entriesIn(segment)];
    }

    void scan() {
      for (int budget = SLOTS_SCANNED_A_TURN; budget > 0; budget--) {
        int slot = count == found.length ? Slots.NONE : entries.nextUsed(nextSlot);
        if (slot == Slots.NONE) {
          Arrays.sort(found, 0, count);
          copyBatch();
          return;
        }
        if (Position.segment(entries.position(slot)) == segment) {
          found[count++] = (long) Position.offset(entries.position(slot)) << 32 | slot;
        }
        nextSlot = slot + 1;
      }
      loop.later(this::scan);
    }

    private void copyBatch() {
      if (nextFound == count) {
        copying = false;
        return;
      }
      Map<Integer, int[]> sharers = new HashMap<>();
      SlotList batch = new SlotList();
      long bytes = 0;
      while (nextFound < count
          && bytes < BodyLoader.BATCH_BYTES
          && batch.size() < BodyLoader.BATCH_ENTRIES) {
        int[] slots = nextSharingABody();
        for (int slot : slots) {
          batch.add(slot);
          sharers.put(slot, slots);
        }
        bytes += slots.length == 0 ? 0 : entries.length(slots[0]);
      }
      loader.load(
          batch.toArray(),
          (slot, body) -> copy(slot, requireNonNull(sharers.get(slot)), body),
          () -> loop.later(this::copyBatch));
    }

    private int[] nextSharingABody() {
      long offset = found[nextFound] >>> 32;
      SlotList slots = new SlotList();
      for (; nextFound < count && found[nextFound] >>> 32 == offset; nextFound++) {
        if (isLiveAt((int) found[nextFound], Position.of(segment, (int) offset))) {
          slots.add((int) found[nextFound]);
        }
      }
      return slots.toArray();
    }

    private boolean isLiveAt(int slot, long position) {
      return entries.isUsed(slot) && entries.position(slot) == position;
    }

    /** Takes the entries' state after the read, so the copy overwrites no newer state. */
    private boolean copy(int slot, int[] sharers, Body body) {
      long position = entries.position(slot);
      if (Position.segment(position) != segment) {
        return true;
      }
      for (int sharer : sharers) {
        // A copy would outlast the record of its queue's deletion.
        if (isLiveAt(sharer, position) && entries.queue(sharer).isDeleted()) {
          writer.remove(sharer);
        }
      }
      int[] live = Arrays.stream(sharers).filter(sharer -> isLiveAt(sharer, position)).toArray();
      if (live.length > 0) {
        int bytes = writer.bytesToPut(body, live.length);
        blocked = disk.forCompaction(bytes) != DiskBudget.Room.YES;
        if (blocked) {
          // If its entries are acked meanwhile, the segment goes without this copy.
          return false;
        }
        writer.put(body, body.indexedFields(), live, SlotList.EMPTY);
      }
      return true;
    }
  }
}
