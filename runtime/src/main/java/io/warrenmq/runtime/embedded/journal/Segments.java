package io.warrenmq.runtime.embedded.journal;

import static java.util.Objects.requireNonNullElse;

import io.warrenmq.WarrenException;
import io.warrenmq.runtime.embedded.journal.disk.Disk;
import io.warrenmq.runtime.embedded.journal.disk.DiskExecutors;
import java.io.IOException;
import java.util.Collection;
import java.util.TreeMap;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** The log's segment files and spares. Decides when to roll, preallocate and recycle. */
final class Segments {
  private final Disk disk;
  private final JournalSizes sizes;
  private final RandomGenerator random;
  private final SpareSegments spares;
  private final TreeMap<Integer, Segment> byNumber;
  private Segment active;

  /** Bytes used in the segments before the active one. */
  private long closedBytes;

  /** Bytes written since start-up, freed or not. A busy store gets larger segments. */
  private long turnoverBytes;

  private int lastChecked;
  private int largest;
  private int largestClosedFrame;
  private int wantedFrame;
  private long wantedRoom;

  Segments(
      Disk disk,
      JournalSizes sizes,
      DiskExecutors executors,
      RandomGenerator random,
      Recovery recovery,
      boolean damaged)
      throws IOException {
    this.disk = disk;
    this.sizes = sizes;
    this.random = random;
    spares = new SpareSegments(disk, executors, random);
    byNumber = recovery.segments;
    Segment last = byNumber.isEmpty() ? null : byNumber.lastEntry().getValue();
    if (last != null) {
      Repair.rewriteTail(last, recovery);
    }
    if (last == null || damaged || last.number() != recovery.newest) {
      last = create(recovery.newest + 1, last == null ? 0 : last.end, 0, recovery.highWater);
    }
    active = last;
    recomputeSizes();
    turnoverBytes = closedBytes;
  }

  Segment active() {
    return active;
  }

  int oldestNumber() {
    return byNumber.firstKey();
  }

  @Nullable Segment get(int number) {
    return byNumber.get(number);
  }

  Collection<Segment> all() {
    return byNumber.values();
  }

  SpareSegments spares() {
    return spares;
  }

  long usedBytes() {
    return closedBytes + active.end;
  }

  int largest() {
    return largest;
  }

  long room() {
    return active.room() + spares.room();
  }

  /** The room that compaction can count on, given that no record spans two files. */
  long roomForCopies() {
    int frame = largestFrame();
    return Math.max(0, active.room() - frame) + spares.roomLess(frame);
  }

  private int largestFrame() {
    return Math.max(largestClosedFrame, active.largestFrame);
  }

  /** Starts a new segment with room for the frame. The active one must already be synced. */
  void roll(int frameBytes, long highWater) throws IOException {
    Segment previous = active;
    active = create(previous.number() + 1, previous.end, frameBytes, highWater);
    new ControlRecord(ControlRecord.SEALED, 0, 0)
        .writeTo(previous.file, previous.header.salt(), previous.end);
    turnoverBytes += previous.end;
    recomputeSizes();
  }

  /** Renames a spare only once its header is synced, so every segment has a header. */
  private Segment create(int number, int previousEnd, int frameBytes, long highWater)
      throws IOException {
    SpareSegments.Spare spare = spares.take(frameBytes, sizes.minSegment());
    int oldest = byNumber.isEmpty() ? number : byNumber.firstKey();
    SegmentHeader header =
        new SegmentHeader(number, spare.size(), random.nextLong(), previousEnd, oldest, highWater);
    Segment segment = new Segment(header, spare.file());
    header.writeTo(segment.file);
    segment.sync();
    disk.rename(spare.name(), Segment.name(number));
    disk.syncDirectory();
    byNumber.put(number, segment);
    return segment;
  }

  /** Checks the active segment, and each time the next of the others. */
  void checkFiles() {
    lastChecked = requireNonNullElse(byNumber.higherKey(lastChecked), byNumber.firstKey());
    for (int number : new int[] {active.number(), lastChecked}) {
      String name = Segment.name(number);
      if (disk.isGone(name)) {
        throw new WarrenException(
            disk.describe(name)
                + " or its directory was removed or replaced while in use. The messages in a removed file are lost");
      }
    }
  }

  Segment removeOldest() {
    Segment oldest = byNumber.pollFirstEntry().getValue();
    recomputeSizes();
    return oldest;
  }

  /** A segment that is not {@code reusable} is deleted, since only that gives its space back. */
  void retire(Segment segment, boolean reusable) {
    long enough = wantedRoom + 2L * nextSize();
    boolean wanted =
        roomForCopies() + spares.returningBytes() < enough
            && segment.header.size() >= Math.max(nextSize() / 2, leastSize());
    spares.retire(segment, reusable && (wanted || spares.isDiskFull()));
    // Spares are deleted as the backlog shrinks. The margin keeps a steady load from doing so.
    while (!spares.isDiskFull()
        && spares.count() > 2
        && roomForCopies() > enough + 2L * nextSize()) {
      spares.deleteOne();
    }
  }

  private void recomputeSizes() {
    closedBytes = -active.end;
    largest = 0;
    largestClosedFrame = 0;
    for (Segment segment : byNumber.values()) {
      closedBytes += segment.end;
      largestClosedFrame = Math.max(largestClosedFrame, segment.largestFrame);
      largest = Math.max(largest, segment.header.size());
    }
  }

  /** See {@link Journal#hasRoom}. */
  boolean hasRoom(int frameBytes, long keep) {
    wantedFrame = frameBytes;
    wantedRoom = keep + frameBytes;
    if (!spares.isDiskFull()) {
      prepareSpare();
    }
    return hasWantedRoom();
  }

  private boolean hasWantedRoom() {
    boolean rolls = wantedFrame > active.room();
    // Kept room must include a spare: without one, the active segment could never be freed.
    boolean keeps = wantedRoom > wantedFrame;
    int sparesNeeded = (rolls ? 1 : 0) + (keeps ? 1 : 0);
    return (rolls ? spares.room() : room()) >= wantedRoom
        && (!keeps || roomForCopies() >= wantedRoom)
        && spares.count() >= sparesNeeded
        && (!rolls || spares.hasPlaceFor(wantedFrame));
  }

  /** Keeps half a segment more room than {@link #hasRoom} last asked for. */
  void prepareSpare() {
    if (hasWantedRoom() && room() >= wantedRoom + nextSize() / 2) {
      spares.clearDiskFull();
    } else if (!spares.isBusy()) {
      boolean fitsNowhere = wantedFrame > active.room() && !spares.hasPlaceFor(wantedFrame);
      int least = Math.max(leastSize(), fitsNowhere ? wantedFrame + SpareSegments.OVERHEAD : 0);
      spares.prepare(Math.max(nextSize(), least), least);
    }
  }

  /** A spare that is to count as room for copies must be well above the largest frame. */
  private int leastSize() {
    long size = Math.max(sizes.minSegment(), 2L * largestFrame() + SpareSegments.OVERHEAD);
    return (int) Math.min(size, Integer.MAX_VALUE);
  }

  private int nextSize() {
    long size = Long.highestOneBit(turnoverBytes + active.end) * 2;
    return (int) Math.max(sizes.minSegment(), Math.min(sizes.maxSegment(), size));
  }
}
