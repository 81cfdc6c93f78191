package io.warrenmq.runtime.embedded.journal;

/** A place in the log as one number, which grows with the log: segment above, offset below. */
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
