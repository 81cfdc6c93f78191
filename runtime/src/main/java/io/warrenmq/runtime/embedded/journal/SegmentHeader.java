package io.warrenmq.runtime.embedded.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.warrenmq.WarrenException;
import io.warrenmq.runtime.embedded.journal.disk.Disk;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The start of a segment. It is stored twice, at 0 and at 512, since no frame can be checked
 * without the salt.
 *
 * <pre>
 * 0       8         12       16     20     28            32       36          44      48
 * | magic | version | number | size | salt | previousEnd | oldest | highWater | CRC32C |
 * </pre>
 *
 * @param previousEnd where the frames of the segment before this one end
 * @param oldest the oldest segment that the log needed when this one began
 * @param highWater the highest id issued, so that none is reused after its records are freed
 */
record SegmentHeader(int number, int size, long salt, int previousEnd, int oldest, long highWater) {
  static final int VERSION = 1;
  static final int BYTES = 1024;
  private static final int COPY = 512;
  private static final int CHECKED = 44;
  private static final long MAGIC = ByteBuffer.wrap("WARRENMQ".getBytes(UTF_8)).getLong();

  void writeTo(Disk.File file) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(BYTES);
    bytes.putLong(MAGIC).putInt(VERSION).putInt(number).putInt(size).putLong(salt);
    bytes.putInt(previousEnd).putInt(oldest).putLong(highWater);
    bytes.putInt(RecordFrame.crc(bytes, 0, CHECKED));
    file.write(bytes.put(COPY, bytes, 0, bytes.position()).clear(), 0);
  }

  /** Null if both copies are damaged. */
  static @Nullable SegmentHeader read(Disk.File file, String name) throws IOException {
    if (file.size() < BYTES) {
      return null;
    }
    ByteBuffer bytes = ByteBuffer.allocate(BYTES);
    file.read(bytes, 0);
    for (int at : new int[] {0, COPY}) {
      if (bytes.getLong(at) == MAGIC
          && bytes.getInt(at + 8) == VERSION
          && bytes.getInt(at + CHECKED) == RecordFrame.crc(bytes, at, CHECKED)) {
        bytes.position(at + 12);
        return new SegmentHeader(
            bytes.getInt(),
            bytes.getInt(),
            bytes.getLong(),
            bytes.getInt(),
            bytes.getInt(),
            bytes.getLong());
      }
    }
    if (bytes.getLong(0) == MAGIC && bytes.getInt(8) > VERSION) {
      throw new WarrenException(
          "%s has format version %d, and this Warren reads up to version %d. Run a newer Warren"
              .formatted(name, bytes.getInt(8), VERSION));
    }
    return null;
  }
}
