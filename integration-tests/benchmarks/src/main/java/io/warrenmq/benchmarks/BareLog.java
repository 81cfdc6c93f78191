package io.warrenmq.benchmarks;

import io.warrenmq.runtime.embedded.journal.disk.Disk;
import io.warrenmq.runtime.embedded.journal.disk.FileDisk;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.zip.CRC32C;

/** The most that the disk allows: bodies in a pre-written file, and nothing else. */
final class BareLog {
  private static final int MEGABYTE = 1 << 20;
  private static final int FILE_BYTES = 32 * MEGABYTE;
  private static final String NAME = "log";

  private BareLog() {}

  /** With one sync for each batch. */
  static double messagesPerSecond(Path directory, int batch) throws IOException {
    try (FileDisk disk = FileDisk.lock(directory)) {
      Disk.File file = create(disk, FILE_BYTES);
      ByteBuffer bodies = ByteBuffer.allocateDirect(batch * Workloads.BODY_BYTES);
      AtomicLong offset = new AtomicLong();
      int end = FILE_BYTES - FILE_BYTES % bodies.capacity();
      Runnable writeAndSync =
          () -> {
            try {
              file.write(bodies.clear(), offset.getAndAdd(bodies.capacity()) % end);
              file.sync();
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
          };
      return batch * Workloads.repeat(writeAndSync, Duration.ofSeconds(3));
    }
  }

  /** To lock a directory, and make a file of a first segment's size safe in it. */
  static double millisToStart(Path directory) throws IOException {
    long start = System.nanoTime();
    try (FileDisk disk = FileDisk.lock(directory.resolve("store"))) {
      create(disk, MEGABYTE);
      return Workloads.secondsSince(start) * 1000;
    }
  }

  /** To read and checksum this many bodies from the page cache. */
  static double millisToRead(Path directory, int messages) throws IOException {
    try (FileDisk disk = FileDisk.lock(directory)) {
      Disk.File file = create(disk, messages * Workloads.BODY_BYTES);
      long start = System.nanoTime();
      ByteBuffer window = ByteBuffer.allocateDirect(MEGABYTE / 8);
      CRC32C checksum = new CRC32C();
      for (long at = 0, end = file.size(); at < end; at += window.capacity()) {
        file.read(window.clear().limit((int) Math.min(window.capacity(), end - at)), at);
        checksum.update(window.flip());
      }
      return Workloads.secondsSince(start) * 1000;
    }
  }

  private static Disk.File create(Disk disk, int bytes) throws IOException {
    Disk.File file = disk.open(NAME);
    ByteBuffer page = ByteBuffer.allocate(4096);
    for (int offset = 0; offset < bytes; offset += page.capacity()) {
      file.write(page.clear(), offset);
    }
    file.sync();
    disk.syncDirectory();
    return file;
  }
}
