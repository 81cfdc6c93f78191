package io.warrenmq.runtime.embedded.journal;

import static org.assertj.core.api.Assertions.assertThat;

import io.warrenmq.runtime.embedded.journal.disk.FileRanges;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SegmentReaderTest {
  private static final long SALT = 7;

  @ParameterizedTest
  @ValueSource(ints = {RecordFrame.HEADER, 64, FileRanges.STEP, 2 * FileRanges.STEP})
  void aFrameIsFoundBehindAnyNumberOfZeros(int windowBytes) throws IOException {
    int[] counts =
        IntStream.concat(
                IntStream.range(0, 140), IntStream.range(FileRanges.STEP - 8, FileRanges.STEP + 8))
            .toArray();
    ByteBuffer window = ByteBuffer.allocate(windowBytes);
    for (int zeros : counts) {
      // Their sizes start with three zero bytes, and with two.
      for (int length : new int[] {1, 256}) {
        ByteBuffer bytes = ByteBuffer.allocate(zeros + RecordFrame.HEADER + length);
        RecordFrame.seal(bytes, zeros, length, false, SALT, zeros);

        assertThat(readerOf(bytes.array(), window).nextFrom(0)).isEqualTo(zeros);
      }
    }
  }

  private static SegmentReader readerOf(byte[] bytes, ByteBuffer window) throws IOException {
    SimulatedDisk disk = new SimulatedDisk(new SplittableRandom(1));
    disk.put("segment", bytes);
    SegmentHeader header = new SegmentHeader(1, bytes.length, SALT, 0, 1, 0);
    return new SegmentReader(new Segment(header, disk.open("segment")), bytes.length, window);
  }
}
