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
   * Any thread may call it. The newest file is copied first and its header names the oldest, so an
   * interrupted copy is refused as a store with files missing.
   */
  public void copyTo(Disk target) throws IOException {
    for (int i = oldestFirst.size() - 1; i >= 0; i--) {
      Part part = oldestFirst.get(i);
      String name = Segment.name(part.segment().number());
      try (Disk.File copy = target.open(name + SpareSegments.UNFINISHED)) {
        SegmentHeader header = part.segment().header;
        FileRanges.copy(part.segment().file, copy, 0, part.end());
        boolean last = i == oldestFirst.size() - 1;
        // Recovery accepts a short file only if its successor's header says where it ends.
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

  /** Only the journal's thread may call it. */
  public void close() {
    unpin.run();
  }
}
