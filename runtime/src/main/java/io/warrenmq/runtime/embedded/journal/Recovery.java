package io.warrenmq.runtime.embedded.journal;

import io.warrenmq.runtime.embedded.journal.disk.Disk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Reads the log at start-up, and changes nothing. An offset with no intact frame means:
 *
 * <pre>
 * before the end that the next segment's header gives     damage
 * before a position that a later record says was synced   damage
 * else                                                    the end of the log
 * </pre>
 *
 * A missing or truncated file, or one without a valid header, is damage too.
 */
final class Recovery {
  final TreeMap<Integer, Segment> segments = new TreeMap<>();
  final List<Integer> headerless = new ArrayList<>();

  /** The highest position that a control record says was synced. */
  long recordedSyncPosition;

  boolean stoppedCleanly;
  long highWater;

  /** The highest segment number known to have existed, even if its file is missing. */
  int newest;

  private final Disk disk;
  private final Replay replay;
  private final List<Damage> damage = new ArrayList<>();
  private final TreeMap<Long, Long> reportedRanges = new TreeMap<>();
  private final ByteBuffer window = ByteBuffer.allocate(128 << 10);
  private int oldestNeeded = Integer.MAX_VALUE;

  Recovery(Disk disk, Replay replay) throws IOException {
    this.disk = disk;
    this.replay = replay;
    int[] numbers =
        disk.list().stream().flatMapToInt(n -> Segment.numberOf(n).stream()).sorted().toArray();
    for (int number : numbers) {
      open(number);
    }
    for (Segment segment : segments.values()) {
      read(segment);
    }
    if (numbers.length > 0 && oldestNeeded < numbers[0]) {
      damage.add(Damage.ofFiles(oldestNeeded, numbers[0], "is missing"));
    }
    if (numbers.length == 0) {
      disk.list().forEach(this::noteUnfinishedBackup);
    }
  }

  /** A backup interrupted in its first file would otherwise look like a new store. */
  private void noteUnfinishedBackup(String name) {
    Segment.numberOf(name.replace(SpareSegments.UNFINISHED, ""))
        .ifPresent(
            number -> {
              newest = Math.max(newest, number);
              damage.add(Damage.ofFiles(number, number + 1, "is missing"));
            });
  }

  List<Damage> unreportedDamage() {
    return damage.stream().filter(found -> !isReported(found)).toList();
  }

  private boolean isReported(Damage found) {
    long coveredTo = found.from();
    for (Map.Entry<Long, Long> range : reportedRanges.headMap(found.to()).entrySet()) {
      if (range.getKey() <= coveredTo) {
        coveredTo = Math.max(coveredTo, range.getValue());
      }
    }
    return coveredTo >= found.to();
  }

  private void open(int number) throws IOException {
    if (newest != 0 && number != newest + 1) {
      damage.add(Damage.ofFiles(newest + 1, number, "is missing"));
    }
    newest = number;
    String name = Segment.name(number);
    Disk.File file = disk.open(name);
    SegmentHeader header = SegmentHeader.read(file, disk.describe(name));
    if (header == null || header.number() != number) {
      file.close();
      headerless.add(number);
      damage.add(Damage.ofFiles(number, number + 1, "has a damaged header at offset 0"));
    } else {
      segments.put(number, new Segment(header, file));
      highWater = Math.max(highWater, header.highWater());
    }
  }

  private void read(Segment segment) throws IOException {
    Segment next = segments.get(segment.number() + 1);
    int expected = next == null ? segment.header.size() : next.header.previousEnd();
    int limit = (int) Math.min(expected, segment.file.size());
    SegmentReader frames = new SegmentReader(segment, limit, window);
    int syncedEnd = next == null ? 0 : limit;
    boolean lookedAhead = next != null;
    oldestNeeded = segment.header.oldest();
    stoppedCleanly = false;
    while (true) {
      int length = frames.lengthAt(segment.end);
      if (length != SegmentReader.NONE) {
        replayFrame(segment, frames, length);
        continue;
      }
      if (!lookedAhead) {
        syncedEnd = lookAhead(segment, frames);
        lookedAhead = true;
      }
      if (segment.end >= syncedEnd) {
        break;
      }
      int resume = frames.nextFrom(segment.end + 1);
      skipDamage(segment, resume == SegmentReader.NONE ? syncedEnd : Math.min(resume, syncedEnd));
    }
    if (limit < expected) {
      long end = Position.of(segment.number(), expected);
      damage.add(new Damage(segment.endPosition(), end, "is cut short"));
    }
  }

  private void skipDamage(Segment segment, int to) {
    long from = segment.endPosition();
    segment.end = to;
    damage.add(new Damage(from, segment.endPosition(), "is damaged"));
  }

  private void replayFrame(Segment segment, SegmentReader frames, int length) {
    ByteBuffer payload = frames.payload(segment.end, length);
    stoppedCleanly = false;
    if (frames.isControl(segment.end)) {
      applyControl(segment, ControlRecord.read(payload));
    } else {
      replay.record(segment.endPosition(), payload);
    }
    segment.extend(RecordFrame.HEADER + length);
  }

  private void applyControl(Segment segment, ControlRecord control) {
    if (control.hasSyncPosition()) {
      recordedSyncPosition = Math.max(recordedSyncPosition, control.first());
      oldestNeeded = (int) control.second();
      stoppedCleanly = control.kind() == ControlRecord.CLOSED;
    } else if (control.kind() == ControlRecord.DAMAGE_REPORTED) {
      reportedRanges.merge(control.first(), control.second(), Math::max);
    } else if (segment.number() == newest) {
      newest++;
      damage.add(Damage.ofFiles(newest, newest + 1, "is missing"));
    }
  }

  /** How far this segment was synced, according to the control records beyond a gap. */
  private int lookAhead(Segment segment, SegmentReader frames) throws IOException {
    long synced = segment.endPosition();
    for (int at = frames.nextFrom(segment.end + 1); at != SegmentReader.NONE; ) {
      int length = frames.lengthAt(at);
      stoppedCleanly = false;
      if (frames.isControl(at)) {
        ControlRecord control = ControlRecord.read(frames.payload(at, length));
        if (control.hasSyncPosition()) {
          synced = Math.max(synced, control.first());
        } else if (control.kind() == ControlRecord.SEALED) {
          synced = Position.of(segment.number(), at);
        }
      }
      at = frames.nextFrom(at + RecordFrame.HEADER + length);
    }
    return Position.offset(synced);
  }
}
