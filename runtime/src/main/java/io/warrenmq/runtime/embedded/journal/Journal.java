package io.warrenmq.runtime.embedded.journal;

import io.warrenmq.runtime.embedded.journal.disk.Disk;
import io.warrenmq.runtime.embedded.journal.disk.DiskExecutors;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.random.RandomGenerator;

/**
 * The log. One thread owns it, and appends and writes; {@link DiskExecutors} do what has to wait
 * for the disk. A method that throws has left the log in doubt, and nothing may be called after it.
 */
public final class Journal {
  /** What a record takes in the log beyond its payload. */
  public static final int RECORD_OVERHEAD = RecordFrame.HEADER;

  /** About what a segment takes beyond its records, however often it is compacted. */
  public static final int SEGMENT_OVERHEAD = SegmentHeader.BYTES + 8 * ControlRecord.FRAME;

  private static final ByteBuffer NOTHING = ByteBuffer.allocate(0);

  /** Hears every record at the start, in order. */
  public interface Replay {
    /** The payload is valid during the call only. */
    void record(long position, ByteBuffer payload);

    /** Damage that this start passes over, in words. It is told before it is excused for good. */
    void salvaged(String damage);
  }

  /** What the journal is made of. */
  public record Parts(
      Disk disk, JournalSizes sizes, DiskExecutors executors, RandomGenerator random) {}

  private record Released(Segment segment, long onceSynced) {}

  private final Disk disk;
  private final DiskExecutors executors;
  private final Segments segments;
  private final Headroom headroom;
  private final WriteBuffer writeBuffer;
  private final ArrayDeque<Released> released = new ArrayDeque<>();
  private long highWater;

  /** The end of the last frame that has to be synced. Marks that only give evidence need not be. */
  private long end;

  private long synced;
  private long recordedSyncPosition;
  private boolean syncing;
  private int pins;

  /** Opens the log, or makes a new one. Without {@code salvage}, damage is refused. */
  public Journal(Parts parts, boolean salvage, Replay replay) throws IOException {
    disk = parts.disk();
    executors = parts.executors();
    headroom = new Headroom(disk, parts.sizes(), executors);
    writeBuffer = new WriteBuffer(parts.sizes().page(), headroom);
    Recovery recovery = new Recovery(disk, replay);
    List<Damage> damage = recovery.unreportedDamage();
    if (!damage.isEmpty() && !salvage) {
      throw Repair.refusal(disk, damage);
    }
    if (!headroom.has(parts.sizes().minSegment())) {
      headroom.releaseReserve();
    }
    // This also syncs the names that a killed process left unsynced.
    Repair.copyAside(disk, damage);
    damage.forEach(found -> replay.salvaged(found.describe(disk)));
    segments =
        new Segments(disk, parts.sizes(), executors, parts.random(), recovery, !damage.isEmpty());
    highWater = recovery.highWater;
    synced = segments.active().endPosition();
    damage.forEach(
        found ->
            appendControl(
                new ControlRecord(ControlRecord.DAMAGE_REPORTED, found.from(), found.to())));
    // Synced before any record, so a log that ends in a clean stop has no records beyond that.
    recordSyncPosition(ControlRecord.SYNCED);
    syncNow();
    for (int number : recovery.headerless) {
      disk.delete(Segment.name(number));
    }
  }

  /** A counter of the owner's, which each new segment's header keeps. */
  public long highWater() {
    return highWater;
  }

  public void raiseHighWater(long to) {
    highWater = Math.max(highWater, to);
  }

  /** Adds one record, and uses up the buffer. Returns its position. */
  public long append(ByteBuffer payload) {
    return append(payload, NOTHING);
  }

  /** The same for a payload in two parts. */
  public long append(ByteBuffer head, ByteBuffer rest) {
    long position = add(false, head, rest);
    end = segments.active().endPosition();
    return position;
  }

  /** The next records, of this many bytes in all, will stand side by side with no sync between. */
  public void keepTogether(int bytes) {
    if (bytes > segments.active().room()) {
      roll(bytes);
    }
  }

  private void appendControl(ControlRecord control) {
    add(true, control.payload(), NOTHING);
    if (!control.hasSyncPosition()) {
      end = segments.active().endPosition();
    }
  }

  private long add(boolean control, ByteBuffer head, ByteBuffer rest) {
    keepTogether(RecordFrame.HEADER + head.remaining() + rest.remaining());
    long position = segments.active().endPosition();
    try {
      writeBuffer.append(segments.active(), control, head, rest);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return position;
  }

  private void roll(int frameBytes) {
    syncNow();
    io(() -> segments.roll(frameBytes, highWater));
  }

  /** Ends the active segment early, so that it can be released. False if there is no spare. */
  public boolean startNewSegment() {
    boolean possible = segments.spares().hasPlaceFor(ControlRecord.FRAME);
    if (possible) {
      roll(ControlRecord.FRAME);
    }
    return possible;
  }

  /** Hands what was appended to the operating system, where it survives the process. */
  public void write() {
    if (writeBuffer.hasUnwritten() || end > synced) {
      writeWithSyncPosition();
    }
  }

  /** Writes, and notes how far the log is synced, so that damage is not taken for a torn tail. */
  public void writeWithSyncPosition() {
    if (Math.min(synced, end) > recordedSyncPosition && headroom.has(ControlRecord.FRAME)) {
      recordSyncPosition(ControlRecord.SYNCED);
    }
    io(writeBuffer::write);
  }

  private void recordSyncPosition(byte kind) {
    recordedSyncPosition = synced;
    appendControl(new ControlRecord(kind, synced, oldestSegment()));
  }

  /** Whether every record is synced, and the log says so or has no space to. */
  public boolean isAtRest() {
    return recordedSyncPosition >= end || (synced >= end && !headroom.has(ControlRecord.FRAME));
  }

  /** The position after the last record. */
  public long end() {
    return end;
  }

  /** Every record that starts before this position is safe. */
  public long synced() {
    return synced;
  }

  public boolean isSyncing() {
    return syncing;
  }

  public void syncNow() {
    io(writeBuffer::write);
    io(segments.active()::sync);
    onSynced(segments.active().endPosition());
  }

  public void syncInBackground(Runnable then) {
    io(writeBuffer::write);
    Segment segment = segments.active();
    long target = segment.endPosition();
    syncing = true;
    executors.run(
        executors.syncer(),
        () -> {
          segment.sync();
          return () -> {
            syncing = false;
            onSynced(target);
            then.run();
          };
        });
  }

  private void onSynced(long position) {
    synced = Math.max(synced, position);
    retireReleased();
  }

  /** Answers at once if the record is still in memory, and returns whether it was. */
  public boolean readRecent(ReadRequest read) {
    return read.answerFrom(writeBuffer);
  }

  /** Reads records that are not in memory, and then runs {@code then} on the owner's thread. */
  public void read(List<ReadRequest> reads, Runnable then) {
    new ReadBatch(segments, reads).start(executors, then);
  }

  /** Notes that a damaged record has been reported, so that the next start passes over it. */
  public String recordDamage(long position, int length) {
    Damage damage = new Damage(position, position + RecordFrame.HEADER + length, "is damaged");
    appendControl(new ControlRecord(ControlRecord.DAMAGE_REPORTED, damage.from(), damage.to()));
    return damage.describe(disk);
  }

  public int oldestSegment() {
    return segments.oldest().number();
  }

  public int activeSegment() {
    return segments.active().number();
  }

  /** The oldest segment goes, once all that has been appended so far is synced. */
  public void releaseOldest() {
    if (oldestSegment() == activeSegment()) {
      throw new IllegalStateException("The active segment cannot be released");
    }
    Segment oldest = segments.removeOldest();
    recordSyncPosition(ControlRecord.SYNCED);
    end = segments.active().endPosition();
    released.add(new Released(oldest, end));
  }

  private void retireReleased() {
    while (pins == 0 && !released.isEmpty() && released.getFirst().onceSynced() <= synced) {
      segments.retire(released.removeFirst().segment(), !headroom.isLacking());
    }
  }

  /**
   * Whether records of this many bytes can be appended with {@code keep} bytes of room left. It
   * also sees to it that room is made.
   */
  public boolean hasRoom(int bytes, long keep) {
    return segments.hasRoom(bytes, keep);
  }

  /**
   * Whether the file system has the space to write so many bytes of that room. See {@link
   * Headroom}.
   */
  public boolean canOverwrite(long bytes) {
    return headroom.has(bytes);
  }

  /** The same, and gives up the reserve file if it must. */
  public boolean canOverwriteWithReserve(long bytes) {
    if (!headroom.has(bytes)) {
      io(headroom::releaseReserve);
    }
    return headroom.has(bytes);
  }

  /** For the start of a turn, since other programs may have used the disk in between. */
  public void forgetFreeSpace() {
    headroom.resetEstimate();
  }

  /** Throws if it finds a file of the log gone. It takes many calls to look at them all. */
  public void checkFiles() {
    segments.checkFiles();
  }

  /** What can be appended without asking the file system for more. */
  public long room() {
    return segments.room();
  }

  /** The part of it that is sure to take copies of records, however large those are. */
  public long roomForCopies() {
    return segments.roomForCopies();
  }

  /** Whether the last attempt to make room failed. Only {@link #retryRoom} makes another. */
  public boolean isDiskFull() {
    return segments.spares().isDiskFull() || headroom.isLacking();
  }

  public Optional<IOException> lastFaultMakingRoom() {
    return segments.spares().lastFault();
  }

  public void retryRoom() {
    headroom.retry();
    segments.prepareSpare();
  }

  public long usedBytes() {
    return segments.usedBytes();
  }

  public int largestSegmentBytes() {
    return segments.largest();
  }

  public long usableDiskBytes() {
    try {
      return disk.usableBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public Snapshot snapshot() {
    syncNow();
    pins++;
    return new Snapshot(
        segments.all().stream().map(segment -> new Snapshot.Part(segment, segment.end)).toList(),
        () -> {
          pins--;
          retireReleased();
        });
  }

  /**
   * Syncs and leaves the mark of a clean stop. The workers and the disk are the caller's to close.
   */
  public void close() {
    syncNow();
    recordSyncPosition(ControlRecord.CLOSED);
    syncNow();
  }

  private interface DiskAction {
    void run() throws IOException;
  }

  private static void io(DiskAction action) {
    try {
      action.run();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
