package io.warrenmq.runtime.embedded.journal;

import io.warrenmq.runtime.embedded.journal.disk.Disk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;

/** The intact frames of some segments, in the order of the files. */
public record Frames(List<byte[]> records, Set<Integer> markKinds) {
  public static Frames of(Map<String, byte[]> segments) throws IOException {
    Frames found = new Frames(new ArrayList<>(), new TreeSet<>());
    SimulatedDisk disk = new SimulatedDisk(new SplittableRandom(1));
    segments.forEach(disk::put);
    for (String name : disk.list()) {
      Disk.File file = disk.open(name);
      SegmentReader reader =
          new SegmentReader(
              new Segment(SegmentHeader.read(file, name), file),
              (int) file.size(),
              ByteBuffer.allocate(64));
      for (int at = reader.nextFrom(SegmentHeader.BYTES); at != SegmentReader.NONE; ) {
        byte[] payload = new byte[reader.lengthAt(at)];
        reader.payload(at, payload.length).get(payload);
        if (reader.isControl(at)) {
          found.markKinds.add((int) payload[0]);
        } else {
          found.records.add(payload);
        }
        at = reader.nextFrom(at + RecordFrame.HEADER + payload.length);
      }
    }
    return found;
  }
}
