package io.warrenmq.runtime.embedded.journal;

import io.warrenmq.runtime.embedded.journal.disk.FileRanges;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Finds the intact frames of one segment, reading it through a window. */
final class SegmentReader {
  static final int NONE = -1;

  private final Segment segment;
  private final long salt;
  private final int limit;
  private ByteBuffer window;
  private int windowStart;

  /** Looks no further than {@code limit}, which is within the file. */
  SegmentReader(Segment segment, int limit, ByteBuffer buffer) {
    this.segment = segment;
    this.salt = segment.header.salt();
    this.limit = limit;
    this.window = buffer.limit(0);
  }

  /** The payload's length, or {@link #NONE} if no intact frame starts at the offset. */
  int lengthAt(int offset) throws IOException {
    int most = limit - offset - RecordFrame.HEADER;
    if (most <= 0) {
      return NONE;
    }
    int at = load(offset, RecordFrame.HEADER);
    int length = RecordFrame.length(window, at, salt, offset, most);
    if (length < 0) {
      return NONE;
    }
    at = load(offset, RecordFrame.HEADER + length);
    return RecordFrame.isIntact(window, at, salt, offset) ? length : NONE;
  }

  /** The offset of the first intact frame from here on, or {@link #NONE}. */
  int nextFrom(int from) throws IOException {
    for (int offset = from; offset < limit - RecordFrame.HEADER; offset++) {
      int at = load(offset, RecordFrame.HEADER);
      if (window.getLong(at) == 0) {
        // A size is never zero, so in a run of zeros a frame can start only in the last three
        // bytes.
        offset += FileRanges.leadingZeros(window.slice(at, window.limit() - at)) - Integer.BYTES;
      } else if (lengthAt(offset) != NONE) {
        return offset;
      }
    }
    return NONE;
  }

  /** The offset must be that of the frame just found. */
  boolean isControl(int offset) {
    return RecordFrame.isControl(window, offset - windowStart);
  }

  /** The payload of the frame just found, valid until the next search. */
  ByteBuffer payload(int offset, int length) {
    return window.slice(offset - windowStart + RecordFrame.HEADER, length);
  }

  /** Brings the bytes into the window, and returns where they start in it. */
  private int load(int offset, int bytes) throws IOException {
    if (offset < windowStart || offset + bytes > windowStart + window.limit()) {
      if (bytes > window.capacity()) {
        window = ByteBuffer.allocate(bytes);
      }
      segment.read(window.clear().limit(Math.min(window.capacity(), limit - offset)), offset);
      windowStart = offset;
    }
    return offset - windowStart;
  }
}
