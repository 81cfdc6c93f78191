package io.warrenmq.runtime.embedded.journal;

import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/**
 * The frame around every record and control record.
 *
 * <pre>
 * 0       4       8       12
 * | size  | guard | check | payload ...
 * </pre>
 *
 * The size is the payload's length, with the top bit set for a control record. The guard is a hash
 * of size, offset and the segment's salt, so a length is known to be valid before it is used. The
 * check is the payload's CRC32C, xor the other half of that hash. Hence neither a recycled file's
 * old content nor a payload can pass as a frame.
 */
final class RecordFrame {
  static final int HEADER = 12;
  private static final int CONTROL_BIT = 1 << 31;

  private RecordFrame() {}

  /** Fills in the header of a frame whose payload is in place. */
  static void seal(ByteBuffer buffer, int at, int length, boolean control, long salt, int offset) {
    int size = control ? length | CONTROL_BIT : length;
    long hash = hash(salt, offset, size);
    buffer.putInt(at, size);
    buffer.putInt(at + 4, (int) hash);
    buffer.putInt(at + 8, crc(buffer, at + HEADER, length) ^ (int) (hash >>> 32));
  }

  /** The header for a payload in two buffers. Their positions are left unchanged. */
  static ByteBuffer header(ByteBuffer head, ByteBuffer rest, long salt, int offset) {
    int size = head.remaining() + rest.remaining();
    long hash = hash(salt, offset, size);
    CRC32C crc = new CRC32C();
    crc.update(head.duplicate());
    crc.update(rest.duplicate());
    int check = (int) crc.getValue() ^ (int) (hash >>> 32);
    return ByteBuffer.allocate(HEADER).putInt(size).putInt((int) hash).putInt(check).flip();
  }

  /** The payload's length, or -1 if the header is invalid or the length is over {@code most}. */
  static int length(ByteBuffer buffer, int at, long salt, int offset, int most) {
    int size = buffer.getInt(at);
    int length = size & ~CONTROL_BIT;
    boolean valid =
        length > 0 && length <= most && buffer.getInt(at + 4) == (int) hash(salt, offset, size);
    return valid ? length : -1;
  }

  /** Whether the payload matches its checksum. The header must be valid. */
  static boolean isIntact(ByteBuffer buffer, int at, long salt, int offset) {
    int size = buffer.getInt(at);
    int mask = (int) (hash(salt, offset, size) >>> 32);
    return (buffer.getInt(at + 8) ^ mask) == crc(buffer, at + HEADER, size & ~CONTROL_BIT);
  }

  static boolean isControl(ByteBuffer buffer, int at) {
    return (buffer.getInt(at) & CONTROL_BIT) != 0;
  }

  static int crc(ByteBuffer buffer, int at, int length) {
    CRC32C crc = new CRC32C();
    if (buffer.hasArray()) {
      crc.update(buffer.array(), buffer.arrayOffset() + at, length);
    } else {
      crc.update(buffer.slice(at, length));
    }
    return (int) crc.getValue();
  }

  private static long hash(long salt, int offset, int size) {
    long hash = salt ^ ((long) offset << 32 | Integer.toUnsignedLong(size));
    hash = (hash ^ hash >>> 30) * 0xbf58476d1ce4e5b9L;
    hash = (hash ^ hash >>> 27) * 0x94d049bb133111ebL;
    return hash ^ hash >>> 31;
  }
}
