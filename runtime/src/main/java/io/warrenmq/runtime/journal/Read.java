package io.warrenmq.runtime.journal;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A request for one record, and its answer. */
public final class Read {
  /** Records this close together are fetched with one call. */
  private static final int MAX_GAP = 8 << 10;

  private final long position;
  private final int length;
  private byte @Nullable [] payload;

  public Read(long position, int length) {
    this.position = position;
    this.length = length;
  }

  public long position() {
    return position;
  }

  /** Null if the record is damaged, or if its segment has been released meanwhile. */
  public byte @Nullable [] payload() {
    return payload;
  }

  boolean answerFrom(Tail tail) {
    payload = tail.payload(position, length);
    return payload != null;
  }

  int segment() {
    return Position.segment(position);
  }

  private int offset() {
    return Position.offset(position);
  }

  private int end() {
    return offset() + Frame.HEADER + length;
  }

  /** Answers reads of one segment. */
  static void answer(Segment segment, List<Read> reads) throws IOException {
    reads.sort(Comparator.comparingLong(Read::position));
    int first = 0;
    for (int i = 1; i <= reads.size(); i++) {
      if (i == reads.size() || reads.get(i).offset() - reads.get(i - 1).end() > MAX_GAP) {
        answerRun(segment, reads.subList(first, i));
        first = i;
      }
    }
  }

  private static void answerRun(Segment segment, List<Read> run) throws IOException {
    int start = run.get(0).offset();
    ByteBuffer bytes = ByteBuffer.allocate(run.get(run.size() - 1).end() - start);
    segment.read(bytes, start);
    long salt = segment.header.salt();
    for (Read read : run) {
      int at = read.offset() - start;
      if (Frame.length(bytes, at, salt, read.offset(), read.length) == read.length
          && Frame.isIntact(bytes, at, salt, read.offset())) {
        read.payload = Arrays.copyOfRange(bytes.array(), at + Frame.HEADER, read.end() - start);
      }
    }
  }
}
