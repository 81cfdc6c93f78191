package io.warrenmq.runtime.embedded.journal;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A request for one record, and its answer. */
public final class ReadRequest {
  /** Records this close together are fetched with one call. */
  private static final int MAX_GAP = 8 << 10;

  /** A run of records is copied once it is read, so it takes twice its size for a moment. */
  private static final int MAX_RUN = 1 << 20;

  private final long position;
  private final int length;
  private @Nullable ByteBuffer payload;
  private boolean lackedHeap;

  public ReadRequest(long position, int length) {
    this.position = position;
    this.length = length;
  }

  public long position() {
    return position;
  }

  /** Null if the record is damaged, or if its segment has been released meanwhile. */
  public @Nullable ByteBuffer payload() {
    return payload;
  }

  /** Whether the heap had no room for the payload. The record itself may be intact. */
  public boolean lackedHeap() {
    return lackedHeap;
  }

  boolean answerFrom(WriteBuffer writeBuffer) {
    try {
      payload = writeBuffer.payload(position, length);
    } catch (OutOfMemoryError e) {
      lackedHeap = true;
    }
    return payload != null || lackedHeap;
  }

  int segment() {
    return Position.segment(position);
  }

  private int offset() {
    return Position.offset(position);
  }

  private int end() {
    return offset() + RecordFrame.HEADER + length;
  }

  /** Answers reads of one segment. */
  static void answer(Segment segment, List<ReadRequest> reads) throws IOException {
    reads.sort(Comparator.comparingLong(ReadRequest::position));
    int first = 0;
    for (int i = 1; i <= reads.size(); i++) {
      if (i == reads.size()
          || reads.get(i).offset() - reads.get(i - 1).end() > MAX_GAP
          || reads.get(i).end() - reads.get(first).offset() > MAX_RUN) {
        try {
          answerRun(segment, reads.subList(first, i));
        } catch (OutOfMemoryError e) {
          for (int failed = first; failed < i; failed++) {
            reads.get(failed).lackedHeap = true;
          }
        }
        first = i;
      }
    }
  }

  private static void answerRun(Segment segment, List<ReadRequest> run) throws IOException {
    int start = run.get(0).offset();
    ByteBuffer bytes = ByteBuffer.allocate(run.get(run.size() - 1).end() - start);
    segment.read(bytes, start);
    long salt = segment.header.salt();
    for (ReadRequest read : run) {
      int at = read.offset() - start;
      if (RecordFrame.length(bytes, at, salt, read.offset(), read.length) == read.length
          && RecordFrame.isIntact(bytes, at, salt, read.offset())) {
        // A view into a longer run would keep all of it in memory.
        read.payload =
            run.size() == 1
                ? bytes.position(RecordFrame.HEADER)
                : ByteBuffer.wrap(
                    Arrays.copyOfRange(bytes.array(), at + RecordFrame.HEADER, read.end() - start));
      }
    }
  }
}
