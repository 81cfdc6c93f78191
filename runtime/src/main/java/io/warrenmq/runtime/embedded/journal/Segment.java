package io.warrenmq.runtime.embedded.journal;

import io.warrenmq.runtime.embedded.journal.disk.Disk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One file of the log. Other threads only read and sync it. */
final class Segment {
  private static final Pattern NAME = Pattern.compile("(\\d{10})\\.log");

  final SegmentHeader header;
  final Disk.File file;

  /** Where the next frame would go. */
  int end = SegmentHeader.BYTES;

  int largestFrame;

  private @Nullable IOException syncFailure;

  Segment(SegmentHeader header, Disk.File file) {
    this.header = header;
    this.file = file;
  }

  static String name(int number) {
    String digits = Integer.toString(number);
    return "0".repeat(10 - digits.length()) + digits + ".log";
  }

  static OptionalInt numberOf(String name) {
    Matcher matcher = NAME.matcher(name);
    return matcher.matches()
        ? OptionalInt.of(Integer.parseInt(matcher.group(1)))
        : OptionalInt.empty();
  }

  int number() {
    return header.number();
  }

  void extend(int frameBytes) {
    end += frameBytes;
    largestFrame = Math.max(largestFrame, frameBytes);
  }

  /** Adds the file and the offset to a failure, since the system's message has neither. */
  void read(ByteBuffer into, int offset) throws IOException {
    try {
      file.read(into, offset);
    } catch (IOException e) {
      throw new IOException(name(number()) + " cannot be read from offset " + offset + ": " + e, e);
    }
  }

  long endPosition() {
    return Position.of(number(), end);
  }

  /** Keeps the last bytes free for the {@code SEALED} record. */
  int room() {
    return header.size() - end - ControlRecord.FRAME;
  }

  /** The kernel reports a lost write to one sync only, so the failure is kept for all after it. */
  synchronized void sync() throws IOException {
    if (syncFailure != null) {
      throw syncFailure;
    }
    try {
      file.sync();
    } catch (IOException e) {
      syncFailure = e;
      throw e;
    }
  }
}
