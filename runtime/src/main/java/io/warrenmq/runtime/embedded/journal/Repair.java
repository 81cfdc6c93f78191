package io.warrenmq.runtime.embedded.journal;

import io.warrenmq.WarrenException;
import io.warrenmq.runtime.embedded.journal.disk.Disk;
import io.warrenmq.runtime.embedded.journal.disk.FileRanges;
import java.io.IOException;
import java.util.List;

/** Prepares a recovered log for appending. A crash at any point leaves it no worse. */
final class Repair {
  private static final String SET_ASIDE = ".damaged";

  private Repair() {}

  static WarrenException refusal(Disk disk, List<Damage> damage) {
    String more =
        damage.size() == 1 ? "" : ", and there are " + (damage.size() - 1) + " more faults";
    return new WarrenException(
        "The store cannot be opened: "
            + damage.get(0).describe(disk)
            + more
            + ". Nothing has been changed. Restore a backup, or start once with"
            + " quarkus.warren.salvage=true, which copies the damaged file aside, keeps all that"
            + " can be read and reports what was lost");
  }

  static void copyAside(Disk disk, List<Damage> damage) throws IOException {
    List<String> files = disk.list();
    for (String name : damage.stream().map(d -> Segment.name(d.segment())).distinct().toList()) {
      if (files.contains(name)) {
        String aside = name + SET_ASIDE;
        for (int i = 2; files.contains(aside); i++) {
          aside = name + SET_ASIDE + i;
        }
        try (Disk.File source = disk.open(name);
            Disk.File copy = disk.open(aside)) {
          FileRanges.copy(source, copy, 0, source.size());
          copy.sync();
        }
      }
    }
    disk.syncDirectory();
  }

  /**
   * Rewrites everything past the recorded sync position, since the page cache may hold data that
   * the disk does not. After a crash also zeroes the rest of the file, where an intact batch may
   * lie beyond a torn one.
   */
  static void rewriteTail(Segment last, Recovery recovery) throws IOException {
    long unsyncedFrom =
        Math.max(recovery.recordedSyncPosition, Position.of(last.number(), SegmentHeader.BYTES));
    FileRanges.copy(last.file, last.file, Position.offset(unsyncedFrom), last.end);
    if (!recovery.stoppedCleanly) {
      FileRanges.zero(last.file, last.end, last.file.size());
    }
    last.sync();
  }
}
