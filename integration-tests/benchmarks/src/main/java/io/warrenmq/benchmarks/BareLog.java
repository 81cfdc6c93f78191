package io.warrenmq.benchmarks;

import io.warrenmq.runtime.journal.Disk;
import io.warrenmq.runtime.journal.FileDisk;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/** The most that the disk allows: writes into a pre-written file, each synced, and nothing else. */
final class BareLog {
  private static final int FILE_BYTES = 32 << 20;

  private BareLog() {}

  static double syncsPerSecond(Path directory) throws IOException {
    try (FileDisk disk = FileDisk.lock(directory)) {
      Disk.File file = disk.open("log");
      for (int offset = 0; offset < FILE_BYTES; offset += 4096) {
        file.write(ByteBuffer.allocate(4096), offset);
      }
      file.sync();
      ByteBuffer record = ByteBuffer.allocateDirect(Workloads.BODY_BYTES);
      AtomicLong offset = new AtomicLong();
      return Workloads.repeat(
          () -> {
            try {
              file.write(record.clear(), offset.getAndAdd(record.capacity()) % FILE_BYTES);
              file.sync();
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
          },
          Duration.ofSeconds(3));
    }
  }
}
