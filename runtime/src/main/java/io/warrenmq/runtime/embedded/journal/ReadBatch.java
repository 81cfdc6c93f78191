package io.warrenmq.runtime.embedded.journal;

import static java.util.Objects.requireNonNull;

import io.warrenmq.runtime.embedded.journal.disk.DiskExecutors;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads that run as one task of the reader thread. A segment may be released meanwhile. */
final class ReadBatch {
  private final Segments segments;
  private final Map<Segment, List<ReadRequest>> bySegment = new LinkedHashMap<>();
  private final Map<Segment, IOException> failures = new LinkedHashMap<>();

  ReadBatch(Segments segments, List<ReadRequest> reads) {
    this.segments = segments;
    for (ReadRequest read : reads) {
      Segment segment = requireNonNull(segments.get(read.segment()), "a released segment");
      bySegment.computeIfAbsent(segment, unused -> new ArrayList<>()).add(read);
    }
  }

  void start(DiskExecutors executors, Runnable then) {
    executors.run(
        executors.reader(),
        () -> {
          bySegment.forEach(this::answer);
          return () -> {
            failures.forEach(this::failUnlessReleased);
            then.run();
          };
        });
  }

  private void answer(Segment segment, List<ReadRequest> reads) {
    try {
      ReadRequest.answer(segment, reads);
    } catch (IOException e) {
      failures.put(segment, e);
    }
  }

  private void failUnlessReleased(Segment segment, IOException failure) {
    if (segments.get(segment.number()) != null) {
      throw new UncheckedIOException(failure);
    }
  }
}
