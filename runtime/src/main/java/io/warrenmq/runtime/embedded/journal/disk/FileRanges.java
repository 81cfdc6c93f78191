package io.warrenmq.runtime.embedded.journal.disk;

import java.io.IOException;
import java.nio.ByteBuffer;

/** Operations on long ranges of a file, a megabyte at a time. */
public final class FileRanges {
  public static final int STEP = 1 << 20;
  private static final ByteBuffer ZEROS = ByteBuffer.allocateDirect(STEP);

  private FileRanges() {}

  public static void zero(Disk.File file, long from, long to) throws IOException {
    for (long offset = from; offset < to; offset += STEP) {
      file.write(ZEROS.slice(0, (int) Math.min(STEP, to - offset)), offset);
    }
  }

  /** Counts at most {@link #STEP} bytes. */
  public static int leadingZeros(ByteBuffer bytes) {
    int firstOther = bytes.mismatch(ZEROS);
    return firstOther < 0 ? STEP : firstOther;
  }

  /** Copies to the same offsets. */
  public static void copy(Disk.File source, Disk.File target, long from, long to)
      throws IOException {
    ByteBuffer buffer = ByteBuffer.allocate((int) Math.min(STEP, Math.max(0, to - from)));
    for (long offset = from; offset < to; offset += STEP) {
      source.read(buffer.clear().limit((int) Math.min(STEP, to - offset)), offset);
      target.write(buffer.flip(), offset);
    }
  }
}
