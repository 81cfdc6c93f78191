package io.warrenmq.runtime.embedded.journal;

import io.warrenmq.runtime.embedded.journal.disk.Disk;

/** A range of log positions that was synced and cannot be read. */
record Damage(long from, long to, String fault) {
  static Damage ofFiles(int first, int afterLast, String fault) {
    return new Damage(Position.of(first, 0), Position.of(afterLast, 0), fault);
  }

  int segment() {
    return Position.segment(from);
  }

  String describe(Disk disk) {
    String file = disk.describe(Segment.name(segment()));
    boolean wholeFile = Position.offset(from) == 0;
    return wholeFile
        ? file + " " + fault
        : "%s %s at offset %s (%s bytes)".formatted(file, fault, Position.offset(from), to - from);
  }
}
