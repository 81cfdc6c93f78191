package io.warrenmq.runtime.embedded.journal;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Buffers appends in a few pages, which then serve as a cache of the newest records. */
final class WriteBuffer {
  private static final int PAGES = 4;

  /** Bytes of one segment, from the position {@code start} on. */
  private record Page(ByteBuffer bytes, long start) {
    boolean holds(long position) {
      return position >= start && position < start + bytes.position();
    }
  }

  private final int pageBytes;
  private final Headroom headroom;
  private final ArrayDeque<Page> newestFirst = new ArrayDeque<>();
  private @Nullable Segment segment;
  private int writtenBytes;

  WriteBuffer(int pageBytes, Headroom headroom) {
    this.pageBytes = pageBytes;
    this.headroom = headroom;
  }

  /** Appends a frame to the segment, consuming both buffers. */
  void append(Segment to, boolean control, ByteBuffer head, ByteBuffer rest) throws IOException {
    int length = head.remaining() + rest.remaining();
    int frameBytes = RecordFrame.HEADER + length;
    headroom.spend(frameBytes);
    if (frameBytes > pageBytes) {
      writeOversize(to, head, rest);
    } else {
      ByteBuffer bytes = pageWithRoom(to, frameBytes);
      int at = bytes.position();
      bytes.position(at + RecordFrame.HEADER).put(head).put(rest);
      RecordFrame.seal(bytes, at, length, control, to.header.salt(), to.end);
    }
    to.extend(frameBytes);
  }

  /** Straight from the caller's buffers, since the heap may have no room for a copy. */
  private void writeOversize(Segment to, ByteBuffer head, ByteBuffer rest) throws IOException {
    write();
    segment = null;
    long offset = to.end;
    for (ByteBuffer part :
        List.of(RecordFrame.header(head, rest, to.header.salt(), to.end), head, rest)) {
      int bytes = part.remaining();
      headroom.overwrite(to.file, part, offset);
      offset += bytes;
    }
  }

  private ByteBuffer pageWithRoom(Segment to, int frameBytes) throws IOException {
    if (segment != to || newestFirst.getFirst().bytes().remaining() < frameBytes) {
      write();
      ByteBuffer bytes =
          newestFirst.size() < PAGES
              ? ByteBuffer.allocateDirect(pageBytes)
              : newestFirst.removeLast().bytes().clear();
      newestFirst.addFirst(new Page(bytes, to.endPosition()));
      segment = to;
      writtenBytes = 0;
    }
    return newestFirst.getFirst().bytes();
  }

  boolean hasUnwritten() {
    return segment != null && newestFirst.getFirst().bytes().position() > writtenBytes;
  }

  void write() throws IOException {
    if (hasUnwritten()) {
      Page page = newestFirst.getFirst();
      int filled = page.bytes().position();
      ByteBuffer unwritten = page.bytes().slice(writtenBytes, filled - writtenBytes);
      headroom.overwrite(
          requireNonNull(segment).file, unwritten, Position.offset(page.start() + writtenBytes));
      writtenBytes = filled;
    }
  }

  @Nullable ByteBuffer payload(long position, int length) {
    for (Page page : newestFirst) {
      if (page.holds(position)) {
        byte[] payload = new byte[length];
        page.bytes().get((int) (position - page.start()) + RecordFrame.HEADER, payload);
        return ByteBuffer.wrap(payload);
      }
    }
    return null;
  }
}
