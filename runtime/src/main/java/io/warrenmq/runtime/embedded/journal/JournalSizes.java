package io.warrenmq.runtime.embedded.journal;

/**
 * How large the journal's files and buffers are.
 *
 * @param minSegment a new store starts with this, and doubles it as it is used
 * @param maxSegment only a single record that is larger gets a larger segment
 * @param page one of the four buffers that hold the newest records
 */
public record JournalSizes(int minSegment, int maxSegment, int page) {
  public static final JournalSizes DEFAULT = new JournalSizes(1 << 20, 32 << 20, 4 << 20);
}
