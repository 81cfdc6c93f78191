package io.warrenmq.runtime.embedded.journal;

import io.warrenmq.runtime.embedded.journal.disk.Disk;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * The journal's own bookkeeping, written between the broker's records.
 *
 * <pre>
 * 0      1        9         17
 * | kind | first  | second  |
 * </pre>
 */
record ControlRecord(byte kind, long first, long second) {
  /** The log was synced up to {@code first}, and needs the segments from {@code second} on. */
  static final byte SYNCED = 1;

  /** The same, at a clean stop. */
  static final byte CLOSED = 2;

  /** This segment has a successor. */
  static final byte SEALED = 3;

  /** The damage from position {@code first} up to {@code second} has been reported. */
  static final byte DAMAGE_REPORTED = 4;

  static final int LENGTH = 17;
  static final int FRAME = RecordFrame.HEADER + LENGTH;

  static ControlRecord read(ByteBuffer payload) {
    return new ControlRecord(payload.get(), payload.getLong(), payload.getLong());
  }

  boolean hasSyncPosition() {
    return kind == SYNCED || kind == CLOSED;
  }

  ByteBuffer payload() {
    return ByteBuffer.allocate(LENGTH).put(kind).putLong(first).putLong(second).flip();
  }

  /** Writes straight to a file, bypassing the write buffer. */
  void writeTo(Disk.File file, long salt, int offset) throws IOException {
    ByteBuffer frame = ByteBuffer.allocate(FRAME).position(RecordFrame.HEADER).put(payload());
    RecordFrame.seal(frame, 0, LENGTH, true, salt, offset);
    file.write(frame.flip(), offset);
  }
}
