package io.warrenmq.runtime.embedded.index;

import io.warrenmq.runtime.embedded.journal.Position;
import java.util.Arrays;

/** How much of the journal is live, and in which segments. */
public final class SegmentUsage {
  private int firstSegment;
  private int[] entriesInSegment = new int[0];
  private long liveBytes;
  private long bodyBytes;

  /** The first position added must be in the oldest segment that will ever be added. */
  public void add(long position, int entries, int length, int share) {
    if (entriesInSegment.length == 0) {
      firstSegment = Position.segment(position);
    }
    int index = Position.segment(position) - firstSegment;
    if (index >= entriesInSegment.length) {
      entriesInSegment = Arrays.copyOf(entriesInSegment, 2 * index + 16);
    }
    entriesInSegment[index] += entries;
    liveBytes += share;
    bodyBytes += length;
  }

  public int entriesIn(int segment) {
    int index = segment - firstSegment;
    return index >= 0 && index < entriesInSegment.length ? entriesInSegment[index] : 0;
  }

  /** Too low for a shared body that has lost some of its entries, until it is copied. */
  public long liveBytes() {
    return liveBytes;
  }

  /** An upper bound of {@link #liveBytes}. */
  public long mostLiveBytes() {
    return liveBytes + bodyBytes;
  }
}
