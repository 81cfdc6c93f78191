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
 * The append-only log. One thread owns it, and appends and writes; {@link DiskExecutors} do the
 * blocking work. After any method throws, the log's state is unknown and nothing may be called.
 */
public final class Journal {
  /** What a record takes in the log beyond its payload. */
  public static final int RECORD_OVERHEAD = RecordFrame.HEADER;

  /** About what a segment takes beyond its records, however often it is compacted. */
  public static final int SEGMENT_OVERHEAD = SegmentHeader.BYTES + 8 * ControlRecord.FRAME;

  private static final ByteBuffer NOTHING = ByteBuffer.allocate(0);

  /** The journal's dependencies, which the simulation replaces. */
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

  /** The end of the last frame that needs a sync. A record of the sync position needs none. */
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
    damage.forEach(this::markReported);
    // Synced before any new record, so a log that ends in CLOSED has no records beyond that.
    recordSyncPosition(ControlRecord.SYNCED);
    syncNow();
    for (int number : recovery.headerless) {
      disk.delete(Segment.name(number));
    }
  }

  /** The highest id that the broker has issued. Each new segment's header stores it. */
  public long highWater() {
    return highWater;
  }

  public void raiseHighWater(long to) {
    highWater = Math.max(highWater, to);
  }

  /** Appends one record, consuming the buffer. Returns the record's position. */
  public long append(ByteBuffer payload) {
    return append(payload, NOTHING);
  }

  /** The same for a payload in two parts. */
  public long append(ByteBuffer head, ByteBuffer rest) {
    long position = add(false, head, rest);
    end = segments.active().endPosition();
    return position;
  }

  /** Puts the next records, of this size in all, into one segment with no sync between them. */
  public void keepTogether(int bytes) {
    if (bytes > segments.active().room()) {
      roll(bytes);
    }
  }

  private void markReported(Damage damage) {
    ControlRecord reported =
        new ControlRecord(ControlRecord.DAMAGE_REPORTED, damage.from(), damage.to());
    add(true, reported.payload(), NOTHING);
    end = segments.active().endPosition();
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

  /** Writes, and records how far the log is synced, to tell damage from a torn write later. */
  public void writeWithSyncPosition() {
    if (Math.min(synced, end) > recordedSyncPosition && headroom.has(ControlRecord.FRAME)) {
      recordSyncPosition(ControlRecord.SYNCED);
    }
    io(writeBuffer::write);
  }

  private void recordSyncPosition(byte kind) {
    recordedSyncPosition = synced;
    add(true, new ControlRecord(kind, synced, oldestSegment()).payload(), NOTHING);
  }

  /** Whether every record is synced, and the log records that or has no space to. */
  public boolean isAtRest() {
    return recordedSyncPosition >= end || (synced >= end && !headroom.has(ControlRecord.FRAME));
  }

  /** The position after the last record. */
  public long end() {
    return end;
  }

  /** Every record that starts before this position is durable. */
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

  /** Serves the read from the write buffer, and returns whether the record was still there. */
  public boolean readRecent(ReadRequest read) {
    return read.answerFrom(writeBuffer);
  }

  /** Reads records that are not in memory, and then runs {@code then} on the owner's thread. */
  public void read(List<ReadRequest> reads, Runnable then) {
    new ReadBatch(segments, reads).start(executors, then);
  }

  /** Records damage as reported, so that the next start skips it. Returns its description. */
  public String recordDamage(long position, int length) {
    Damage damage = new Damage(position, position + RecordFrame.HEADER + length, "is damaged");
    markReported(damage);
    return damage.describe(disk);
  }

  public int oldestSegment() {
    return segments.oldestNumber();
  }

  public int activeSegment() {
    return segments.active().number();
  }

  /** Frees the oldest segment, once everything appended so far is synced. */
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

  /** Whether {@code bytes} fit with {@code keep} to spare. Starts preallocating if need be. */
  public boolean hasRoom(int bytes, long keep) {
    return segments.hasRoom(bytes, keep);
  }

  /** Whether there is the {@link Headroom} to write this much of the preallocated room. */
  public boolean canOverwrite(long bytes) {
    return headroom.has(bytes);
  }

  /** As {@link #canOverwrite}, but deletes the reserve file if that is needed. */
  public boolean canOverwriteWithReserve(long bytes) {
    if (!headroom.has(bytes)) {
      io(headroom::releaseReserve);
    }
    return headroom.has(bytes);
  }

  /** Call before each batch of work, since other programs may have used the disk meanwhile. */
  public void forgetFreeSpace() {
    headroom.resetEstimate();
  }

  /** Throws if a segment file was removed. Each call checks the active one and one other. */
  public void checkFiles() {
    segments.checkFiles();
  }

  /** The preallocated bytes that are still free. */
  public long room() {
    return segments.room();
  }

  /** The part of {@link #room} that compaction can count on, however large the records are. */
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
    return disk.usableBytes();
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

  /** Syncs and records a clean stop. The caller closes the executors and the disk. */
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
