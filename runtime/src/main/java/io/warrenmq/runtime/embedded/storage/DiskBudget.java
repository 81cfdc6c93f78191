package io.warrenmq.runtime.embedded.storage;

import io.warrenmq.runtime.embedded.journal.Journal;
import io.warrenmq.runtime.embedded.journal.JournalSizes;
import io.warrenmq.runtime.embedded.loop.Loop;
import io.warrenmq.runtime.embedded.loop.TimerQueue;
import io.warrenmq.runtime.embedded.queue.EntryTable;
import io.warrenmq.runtime.support.Micros;
import java.util.ArrayList;
import java.util.List;

/**
 * Shares out the journal's preallocated room, so that a full disk stops sends first and acks last.
 *
 * <pre>
 * a send               leaves room to move one segment's messages and to ack every entry,
 *                      besides what a move leaves
 * a retry or a move    leaves room to compact one segment, and a margin for small records
 * compaction           leaves the slack, which is for one turn's small records
 * </pre>
 */
public final class DiskBudget {
  /** Whether records can be written. */
  public enum Room {
    YES,
    /** A file is being prepared. */
    SOON,
    NO
  }

  /** A take record and an ack record, each alone in its batch: the worst case. */
  private static final int BYTES_TO_DRAIN_AN_ENTRY = 64;

  private static final long RETRY_SOON = 5 * Micros.MILLISECOND;
  private static final long RETRY_FULL = 200 * Micros.MILLISECOND;

  private final Loop loop;
  private final EntryTable entries;
  private final Journal journal;
  private final RecordWriter writer;
  private final long minFreeBytes;
  private final int slack;
  private final TimerQueue.Timer retry;
  private final TimerQueue.Timer probe;
  private final List<Runnable> waiting = new ArrayList<>();
  private boolean belowMinFree;
  private boolean copyRefused;
  private boolean probed;
  private boolean closing;

  public DiskBudget(
      Loop loop,
      EntryTable entries,
      Journal journal,
      RecordWriter writer,
      JournalSizes sizes,
      long minFreeBytes) {
    this.loop = loop;
    this.entries = entries;
    this.journal = journal;
    this.writer = writer;
    this.minFreeBytes = minFreeBytes;
    slack = sizes.minSegment() / 4;
    retry = loop.realTimers.create(this::retry);
    probe = loop.realTimers.create(() -> probed = false);
  }

  Room forSend(int bytes) {
    return isBelowMinFree() ? Room.NO : ask(bytes, roomToKeep(bytes));
  }

  /** Tells the journal how much room to keep, in case no send has done so lately. */
  void updateRoomToKeep() {
    ask(0, roomToKeep(0));
  }

  /** The room that a send must leave. */
  private long roomToKeep(int moreBytes) {

    return 2 * toCompact(moreBytes) + toDrain() + 3L * slack;
  }

  public Room forCopy(int bytes) {
    Room room = ask(bytes, toCompact(0) + slack + margin());
    copyRefused = room == Room.NO;
    return room;
  }

  private long toDrain() {
    return (long) entries.count() * BYTES_TO_DRAIN_AN_ENTRY;
  }

  private long margin() {
    return toDrain() / 2 + slack;
  }

  /**
   * Whether garbage must be compacted at any cost, because a full disk holds up a move or small
   * records are eating into the margin. Compaction then starts while it still has the room that it
   * needs.
   */
  boolean mustReclaim(long garbageBytes) {
    return journal.isDiskFull()
        && (copyRefused || journal.roomForCopies() < toCompact(0) + slack + margin())
        && garbageBytes > margin() / 2;
  }

  Room forCompaction(int bytes) {
    // All room may be in the active segment: no spare segment comes free until this copy is made.
    return journal.room() > bytes + slack ? ask(bytes, 0) : ask(bytes, slack);
  }

  /** False if a copy-on-write file system lacks the space to overwrite the preallocated room. */
  boolean canOverwrite() {
    // Every turn calls this, so a spare segment that failed in the background is retried too.
    if (journal.isDiskFull()) {
      retry.fireIn(RETRY_FULL);
    }
    return journal.canOverwriteWithReserve(slack);
  }

  Room forSmallRecords() {
    return journal.room() >= slack / 2 ? Room.YES : ask(0, slack);
  }

  /** Whether deliveries, which make garbage, would use up the room that compaction needs. */
  boolean isShortForCompaction() {
    return journal.isDiskFull() && journal.roomForCopies() < toCompact(0) + slack;
  }

  boolean isUnderPressure() {
    return journal.isDiskFull() || belowMinFree;
  }

  private long toCompact(int moreBytes) {
    long live = entries.usage.mostLiveBytes() + moreBytes;
    return Math.min(live, journal.largestSegmentBytes()) + writer.definitionBytes();
  }

  private Room ask(int bytes, long keep) {
    boolean enough =
        journal.canOverwrite(bytes + Math.max(keep, slack)) && journal.hasRoom(bytes, keep);
    if (journal.isDiskFull()) {
      retry.fireIn(RETRY_FULL);
    }
    return enough ? Room.YES : journal.isDiskFull() || closing ? Room.NO : Room.SOON;
  }

  private boolean isBelowMinFree() {
    if (!probed && minFreeBytes > 0) {
      belowMinFree = journal.usableDiskBytes() < minFreeBytes;
      probed = true;
      probe.fireIn(RETRY_FULL);
    }
    return belowMinFree;
  }

  /** Runs a step again when there may be room for it. */
  void retryLater(Runnable step, boolean slowly) {
    waiting.add(step);
    retry.fireIn(journal.isDiskFull() || slowly ? RETRY_FULL : RETRY_SOON);
  }

  private void retry() {
    if (journal.isDiskFull()) {
      journal.retryRoom();
      // Keeps the disk marked as full while a send would find no space to overwrite.
      journal.canOverwrite(roomToKeep(0));
      retry.fireIn(RETRY_FULL);
    }
    waiting.forEach(loop::later);
    waiting.clear();
  }

  /** From now on nothing waits for room. */
  public void close() {
    closing = true;
  }
}
