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
 * <p>The <em>reserve</em> here is a file of that name in the data directory, which only occupies
 * space: a quarter of the largest segment size, in random bytes. Another program can fill the disk
 * at any time, and deleting this file then lets a failed write succeed and consumers drain their
 * queues. It is unrelated to the spare segments, and to a message reserved for a consumer.
 */
final class Headroom {
  private static final String RESERVE_FILE = "reserve";
  private static final long UNKNOWN = -1;

  /** ZFS and Btrfs free a deleted file's space in the background. */
  private static final int WRITE_ATTEMPTS = 50;

  private static final long WRITE_RETRY_NANOS = 100_000_000;

  private enum ReserveState {
    MISSING,
    BEING_WRITTEN,
    HELD,
    FAILED
  }

  private final Disk disk;
  private final DiskExecutors executors;
  private final boolean copyOnWrite;
  private final int reserveBytes;
  private ReserveState reserve = ReserveState.MISSING;
  private long usableBytes = UNKNOWN;
  private long spentBytes;
  private boolean lacking;

  Headroom(Disk disk, JournalSizes sizes, DiskExecutors executors) throws IOException {
    this.disk = disk;
    this.executors = executors;
    copyOnWrite = disk.isCopyOnWrite();
    reserveBytes = sizes.maxSegment() / 4;
    if (copyOnWrite && disk.list().contains(RESERVE_FILE)) {
      try (Disk.File file = disk.open(RESERVE_FILE)) {
        reserve = file.size() < reserveBytes ? ReserveState.MISSING : ReserveState.HELD;
      }
    }
  }

  /** Whether this many more bytes can be written. */
  boolean has(long bytes) {
    if (!copyOnWrite) {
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
    if (reserve == ReserveState.MISSING && usableBytes > 4L * reserveBytes) {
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
    reserve = reserve == ReserveState.FAILED ? ReserveState.MISSING : reserve;
  }

  private void makeReserve() {
    reserve = ReserveState.BEING_WRITTEN;
    executors.run(
        executors.fileManager(),
        () -> {
          ReserveState result = writeReserve();
          return () -> reserve = result;
        });
  }

  /** Writes random bytes, which no file system can compress or deduplicate. */
  private ReserveState writeReserve() throws IOException {
    SplittableRandom random = new SplittableRandom();
    byte[] bytes = new byte[Math.min(reserveBytes, 64 << 10)];
    try (Disk.File file = disk.open(RESERVE_FILE)) {
      for (long offset = 0; offset < reserveBytes; offset += bytes.length) {
        random.nextBytes(bytes);
        file.write(ByteBuffer.wrap(bytes), offset);
      }
      file.sync();
      return ReserveState.HELD;
    } catch (IOException diskFull) {
      disk.delete(RESERVE_FILE);
      return ReserveState.FAILED;
    }
  }

  void releaseReserve() throws IOException {
    if (reserve == ReserveState.HELD) {
      reserve = ReserveState.MISSING;
      disk.delete(RESERVE_FILE);
      disk.syncDirectory();
      usableBytes = UNKNOWN;
    }
  }

  /** Unlike a failed sync, a failed write is safe to retry: its bytes are still in memory. */
  void overwrite(Disk.File file, ByteBuffer bytes, long offset) throws IOException {
    int start = bytes.position();
    int attempts = reserve == ReserveState.HELD ? WRITE_ATTEMPTS : 1;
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
