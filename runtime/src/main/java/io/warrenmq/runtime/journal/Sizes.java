package io.warrenmq.runtime.journal;

/**
 * How large the journal's files and buffers are.
 *
 * @param minSegment a new store starts with this, and doubles it as it is used
 * @param maxSegment only a single record that is larger gets a larger segment
 * @param page one of the four buffers that hold the newest records
 */
public record Sizes(int minSegment, int maxSegment, int page) {
  public static final Sizes DEFAULT = new Sizes(1 << 20, 32 << 20, 4 << 20);
}
