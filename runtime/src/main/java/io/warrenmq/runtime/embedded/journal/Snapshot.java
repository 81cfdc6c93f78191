package io.warrenmq.runtime.embedded.journal;

import io.warrenmq.runtime.embedded.journal.disk.Disk;
import io.warrenmq.runtime.embedded.journal.disk.FileRanges;
import java.io.IOException;
import java.util.List;

/** The log as of one moment. No segment is freed until it is closed. */
public final class Snapshot {
  record Part(Segment segment, int end) {}

  private final List<Part> oldestFirst;
  private final Runnable unpin;

  Snapshot(List<Part> oldestFirst, Runnable unpin) {
    this.oldestFirst = oldestFirst;
    this.unpin = unpin;
  }

  /**
   * Any thread may call it. The newest file goes first, and it names the oldest, so an unfinished
   * copy is refused as a store with files missing.
   */
  public void copyTo(Disk target) throws IOException {
    for (int i = oldestFirst.size() - 1; i >= 0; i--) {
      Part part = oldestFirst.get(i);
      String name = Segment.name(part.segment().number());
      try (Disk.File copy = target.open(name + SpareSegments.UNFINISHED)) {
        SegmentHeader header = part.segment().header;
        FileRanges.copy(part.segment().file, copy, 0, part.end());
        boolean last = i == oldestFirst.size() - 1;
        // Only its successor can say that a short file is whole.
        if (last || oldestFirst.get(i + 1).segment().number() != header.number() + 1) {
          FileRanges.zero(copy, part.end(), header.size());
        }
        if (last) {
          long end = Position.of(header.number(), part.end());
          new ControlRecord(ControlRecord.CLOSED, end, oldestFirst.get(0).segment().number())
              .writeTo(copy, header.salt(), part.end());
        }
        copy.sync();
      }
      target.rename(name + SpareSegments.UNFINISHED, name);
      target.syncDirectory();
    }
  }

  /** For the journal's owner to call. */
  public void close() {
    unpin.run();
  }
}
