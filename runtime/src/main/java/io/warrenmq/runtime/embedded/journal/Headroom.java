package io.warrenmq.runtime.embedded.journal;

import io.warrenmq.runtime.embedded.journal.disk.Disk;
import io.warrenmq.runtime.embedded.journal.disk.DiskExecutors;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;

/**
 * The free space that a copy-on-write file system needs to overwrite a segment. On any other there
 * is always enough, and the disk is never asked.
 *
 * <p>Another program can take free space at any time, so a reserve file holds some more. Deleting
 * it lets a write succeed that has just failed, and lets consumers drain a disk that is full.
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

  /** Whether so many more bytes can be written. */
  boolean has(long bytes) {
    if (!needed) {
      return true;
    }
    if (usableBytes == UNKNOWN) {
      measure();
    }
    boolean enough = usableBytes - spentBytes >= bytes;
    lacking |= !enough;
    return enough;
  }

  private void measure() {
    try {
      usableBytes = disk.usableBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void spend(int bytes) {
    spentBytes += bytes;
  }

  /** Once all that was spent is written. The next question goes to the disk. */
  void resetEstimate() {
    if (reserve == Reserve.MISSING && usableBytes > 4L * reserveBytes) {
      makeReserve();
    }
    usableBytes = UNKNOWN;
    spentBytes = 0;
  }

  /** Whether {@link #has} has said no since the last {@link #retry}. */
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

  /** Of random bytes, which no file system can compress or share. */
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

  /** Does nothing if there is no reserve. */
  void releaseReserve() throws IOException {
    if (reserve == Reserve.HELD) {
      reserve = Reserve.MISSING;
      disk.delete(RESERVE);
      disk.syncDirectory();
      usableBytes = UNKNOWN;
    }
  }

  /** Unlike a failed sync, a failed write is safe to repeat: its bytes are still at hand. */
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
