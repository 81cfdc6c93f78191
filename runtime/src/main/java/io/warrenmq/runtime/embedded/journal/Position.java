package io.warrenmq.runtime.embedded.journal;

/** A log position as one increasing long: the segment's number, then the offset, 32 bits each. */
public final class Position {
  private Position() {}

  public static long of(int segment, int offset) {
    return (long) segment << 32 | offset;
  }

  public static int segment(long position) {
    return (int) (position >>> 32);
  }

  public static int offset(long position) {
    return (int) position;
  }
}
