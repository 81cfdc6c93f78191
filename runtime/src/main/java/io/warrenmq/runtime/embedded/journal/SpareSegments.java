package io.warrenmq.runtime.embedded.journal;

import io.warrenmq.runtime.embedded.journal.disk.Disk;
import io.warrenmq.runtime.embedded.journal.disk.DiskExecutors;
import io.warrenmq.runtime.embedded.journal.disk.FileRanges;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Preallocated files that wait to become segments. They hold the store's disk space. */
final class SpareSegments {
  private static final String READY = ".spare";
  static final String UNFINISHED = ".tmp";

  /** What a segment needs beside its frames. */
  static final int OVERHEAD = SegmentHeader.BYTES + ControlRecord.FRAME;

  record Spare(String name, Disk.File file, int size) {}

  private final Disk disk;
  private final DiskExecutors executors;
  private final RandomGenerator random;
  private final List<Spare> ready = new ArrayList<>();
  private long room;
  private long returningBytes;
  private int pendingTasks;
  private boolean diskFull;

  /** Written by the file thread. A spare can fail for other reasons than a full disk. */
  private volatile @Nullable IOException lastFault;

  SpareSegments(Disk disk, DiskExecutors executors, RandomGenerator random) throws IOException {
    this.disk = disk;
    this.executors = executors;
    this.random = random;
    for (String name : disk.list().stream().sorted().toList()) {
      if (name.endsWith(READY + UNFINISHED)) {
        disk.delete(name);
      } else if (name.endsWith(READY)) {
        Disk.File file = disk.open(name);
        add(new Spare(name, file, (int) file.size()));
      }
    }
  }

  long room() {
    return room;
  }

  /** The room that there would be if each spare were this much smaller. */
  long roomLess(int bytesEach) {
    long sum = 0;
    for (Spare spare : ready) {
      sum += Math.max(0, spare.size() - OVERHEAD - bytesEach);
    }
    return sum;
  }

  /** The size of the retired segments that are being turned into spares. */
  long returningBytes() {
    return returningBytes;
  }

  int count() {
    return ready.size();
  }

  /** Whether the last attempt to get space failed. */
  boolean isDiskFull() {
    return diskFull;
  }

  Optional<IOException> lastFault() {
    return Optional.ofNullable(lastFault);
  }

  boolean isBusy() {
    return pendingTasks > 0;
  }

  void clearDiskFull() {
    diskFull = false;
  }

  boolean hasPlaceFor(int frameBytes) {
    return find(frameBytes) >= 0;
  }

  private int find(int frameBytes) {
    for (int i = 0; i < ready.size(); i++) {
      if (ready.get(i).size() - OVERHEAD >= frameBytes) {
        return i;
      }
    }
    return -1;
  }

  /** If no spare fits, writes one of {@code size} on this thread, which fails on a full disk. */
  Spare take(int frameBytes, int size) throws IOException {
    int index = find(frameBytes);
    if (index < 0) {
      return write(newName(), Math.max(size, frameBytes + OVERHEAD));
    }
    Spare spare = ready.remove(index);
    room -= spare.size() - OVERHEAD;
    return spare;
  }

  /** Writes a spare in the background, between {@code least} and {@code size} as space allows. */
  void prepare(int size, int least) {
    String name = newName();
    pendingTasks++;
    executors.run(
        executors.fileManager(),
        () -> {
          Spare spare = tryWrite(name, size, least);
          return () -> {
            pendingTasks--;
            diskFull = spare == null;
            if (spare != null) {
              add(spare);
            }
          };
        });
  }

  private @Nullable Spare tryWrite(String name, int size, int least) throws IOException {
    lastFault = null;
    long usable = disk.usableBytes();
    // Half of what is left, so that the application's other files still find room.
    for (long tried = Math.max(least, Math.min(size, usable / 2));
        tried >= least && tried <= usable;
        tried /= 2) {
      try {
        return write(name, (int) tried);
      } catch (IOException fault) {
        lastFault = fault;
        disk.delete(name + UNFINISHED);
      }
    }
    return null;
  }

  private Spare write(String name, int size) throws IOException {
    Disk.File file = disk.open(name + UNFINISHED);
    try {
      // Small syncs, since the log's own sync would queue behind a large one.
      for (long offset = 0; offset < size; offset += FileRanges.STEP) {
        FileRanges.zero(file, offset, Math.min(size, offset + FileRanges.STEP));
        file.sync();
      }
      disk.rename(name + UNFINISHED, name);
      return new Spare(name, file, size);
    } catch (IOException e) {
      file.close();
      throw e;
    }
  }

  /** Recycles or deletes a segment. Each removal is synced before the next, to leave no gap. */
  void retire(Segment segment, boolean recycle) {
    String name = Segment.name(segment.number());
    Spare spare = new Spare(newName(), segment.file, segment.header.size());
    int returning = recycle ? spare.size() : 0;
    returningBytes += returning;
    pendingTasks++;
    executors.run(
        executors.fileManager(),
        () -> {
          boolean reuse = recycle && segment.file.size() == spare.size();
          if (reuse) {
            disk.rename(name, spare.name());
          } else {
            segment.file.close();
            disk.delete(name);
          }
          disk.syncDirectory();
          return () -> {
            pendingTasks--;
            returningBytes -= returning;
            if (reuse) {
              add(spare);
            }
          };
        });
  }

  void deleteOne() {
    Spare spare = ready.remove(0);
    room -= spare.size() - OVERHEAD;
    executors.run(
        executors.fileManager(),
        () -> {
          spare.file().close();
          disk.delete(spare.name());
          return () -> {};
        });
  }

  private void add(Spare spare) {
    ready.add(spare);
    room += spare.size() - OVERHEAD;
  }

  private String newName() {
    return HexFormat.of().toHexDigits(random.nextLong()) + READY;
  }
}
