package io.warrenmq.runtime.embedded.journal;

import io.warrenmq.runtime.embedded.journal.disk.Disk;
import io.warrenmq.runtime.embedded.journal.disk.DiskExecutors;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;

/**
 * Tracks the free space that a copy-on-write file system needs to overwrite a segment. Other file
 * systems need none, and are never queried.
 *
 * <p>Another program can take free space at any time, so a reserve file holds some back. Deleting
 * it lets a failed write succeed, and lets consumers drain a full disk.
 */
final class Headroom {
  private static final String RESERVE = "reserve";
  private static final long UNKNOWN = -1;

  /** ZFS and Btrfs free a deleted file's space in the background. */
  private static final int WRITE_ATTEMPTS = 50;

  private static final long WRITE_RETRY_NANOS = 100_000_000;

  private enum Reserve {
    MISSING,
    BEING_WRITTEN,
    HELD,
    FAILED
  }

  private final Disk disk;
  private final DiskExecutors executors;
  private final boolean needed;
  private final int reserveBytes;
  private Reserve reserve = Reserve.MISSING;
  private long usableBytes = UNKNOWN;
  private long spentBytes;
  private boolean lacking;

  Headroom(Disk disk, JournalSizes sizes, DiskExecutors executors) throws IOException {
    this.disk = disk;
    this.executors = executors;
    needed = disk.isCopyOnWrite();
    reserveBytes = sizes.maxSegment() / 4;
    if (needed && disk.list().contains(RESERVE)) {
      try (Disk.File file = disk.open(RESERVE)) {
        reserve = file.size() < reserveBytes ? Reserve.MISSING : Reserve.HELD;
      }
    }
  }

  /** Whether this many more bytes can be written. */
  boolean has(long bytes) {
    if (!needed) {
      return true;
    }
    if (usableBytes == UNKNOWN) {
      usableBytes = disk.usableBytes();
    }
    boolean enough = usableBytes - spentBytes >= bytes;
    lacking |= !enough;
    return enough;
  }

  void spend(int bytes) {
    spentBytes += bytes;
  }

  /** Call once all spent bytes are written. The next {@link #has} queries the disk again. */
  void resetEstimate() {
    if (reserve == Reserve.MISSING && usableBytes > 4L * reserveBytes) {
      makeReserve();
    }
    usableBytes = UNKNOWN;
    spentBytes = 0;
  }

  /** Whether {@link #has} has returned false since the last {@link #retry}. */
  boolean isLacking() {
    return lacking;
  }

  void retry() {
    lacking = false;
    reserve = reserve == Reserve.FAILED ? Reserve.MISSING : reserve;
  }

  private void makeReserve() {
    reserve = Reserve.BEING_WRITTEN;
    executors.run(
        executors.fileManager(),
        () -> {
          Reserve result = writeReserve();
          return () -> reserve = result;
        });
  }

  /** Writes random bytes, which no file system can compress or deduplicate. */
  private Reserve writeReserve() throws IOException {
    SplittableRandom random = new SplittableRandom();
    byte[] bytes = new byte[Math.min(reserveBytes, 64 << 10)];
    try (Disk.File file = disk.open(RESERVE)) {
      for (long offset = 0; offset < reserveBytes; offset += bytes.length) {
        random.nextBytes(bytes);
        file.write(ByteBuffer.wrap(bytes), offset);
      }
      file.sync();
      return Reserve.HELD;
    } catch (IOException diskFull) {
      disk.delete(RESERVE);
      return Reserve.FAILED;
    }
  }

  void releaseReserve() throws IOException {
    if (reserve == Reserve.HELD) {
      reserve = Reserve.MISSING;
      disk.delete(RESERVE);
      disk.syncDirectory();
      usableBytes = UNKNOWN;
    }
  }

  /** Unlike a failed sync, a failed write is safe to retry: its bytes are still in memory. */
  void overwrite(Disk.File file, ByteBuffer bytes, long offset) throws IOException {
    int start = bytes.position();
    int attempts = reserve == Reserve.HELD ? WRITE_ATTEMPTS : 1;
    for (int attempt = 1; ; attempt++) {
      try {
        file.write(bytes.position(start), offset);
        return;
      } catch (IOException e) {
        if (attempt == attempts) {
          throw e;
        }
        releaseReserve();
        LockSupport.parkNanos(WRITE_RETRY_NANOS);
      }
    }
  }
}
