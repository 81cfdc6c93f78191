package io.warrenmq.runtime.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.embedded.journal.Frames;
import io.warrenmq.runtime.embedded.journal.Journal;
import io.warrenmq.runtime.embedded.journal.Replay;
import io.warrenmq.runtime.embedded.journal.SimulatedDisk;
import io.warrenmq.runtime.embedded.journal.disk.DiskExecutors;
import io.warrenmq.runtime.embedded.records.Body;
import io.warrenmq.runtime.embedded.records.Change;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Mangled input makes no reader hang, or allocate what a false length asks for. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ReaderFuzzTest {
  /** Well above what honest input of this size takes, and far below what a false length would. */
  private static final long MOST_ALLOCATED = 2 << 20;

  private static final List<byte[]> HUGE_LENGTHS =
      List.of(
          new byte[] {-1, -1, -1, 0x7f},
          new byte[] {-1, -1, -1, -1, 0x07},
          new byte[] {-1, -1, -1, -1, -1, -1, -1, -1, -1, -1},
          new byte[] {0x7f, -1, -1, -16},
          new byte[] {0x10, 0, 0, 0});

  private final RandomGenerator random = new SplittableRandom(1);
  private final ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  private byte[] mangled(byte[] original) {
    byte[] bytes =
        Arrays.copyOf(
            original,
            random.nextInt(5) == 0 ? random.nextInt(1, original.length + 8) : original.length);
    for (int left = random.nextInt(1, 5); left > 0; left--) {
      int at = random.nextInt(bytes.length);
      int from = random.nextInt(original.length);
      byte[] patch =
          switch (random.nextInt(4)) {
            case 0 -> HUGE_LENGTHS.get(random.nextInt(HUGE_LENGTHS.size()));
            case 1 -> new byte[] {(byte) random.nextInt()};
            case 2 -> new byte[random.nextInt(600)];
            default ->
                Arrays.copyOfRange(
                    original, from, Math.min(original.length, from + random.nextInt(600)));
          };
      System.arraycopy(patch, 0, bytes, at, Math.min(patch.length, bytes.length - at));
    }
    return bytes;
  }

  private static void read(byte[] record) {
    if (Body.isBody(ByteBuffer.wrap(record))) {
      Body.read(ByteBuffer.wrap(record)).contents();
    } else {
      Change.read(ByteBuffer.wrap(record));
    }
  }

  @Test
  void aMangledRecordIsReadOrRejected() throws IOException {
    List<byte[]> records = Frames.of(FormatVersion1Test.committedSegments()).records();
    // Loading the classes allocates too.
    records.forEach(ReaderFuzzTest::read);
    int rounds = 40_000;
    int rejected = 0;
    for (int round = 0; round < rounds; round++) {
      byte[] record = mangled(records.get(random.nextInt(records.size())));
      long before = threads.getCurrentThreadAllocatedBytes();
      try {
        read(record);
      } catch (IllegalArgumentException
          | BufferUnderflowException
          | DateTimeException
          | ArithmeticException
          | WarrenException e) {
        rejected++;
      }
      assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(MOST_ALLOCATED);
    }
    assertThat(rejected).isBetween(rounds / 10, rounds - rounds / 10);
  }

  @Test
  void headersNestedWithoutEndAreRejected() {
    ByteBuffer record =
        ByteBuffer.allocate(200_000).put((byte) 1).putLong(0).put(new byte[] {0, 0, 8, 1, 0});
    while (record.remaining() >= 2) {
      record.put((byte) 'A').put((byte) 1);
    }
    assertThatThrownBy(() -> read(record.array())).hasMessageContaining("nested too deep");
  }

  @Test
  void mangledSegmentsReplayOnlyRecordsThatWereWrittenThere() throws IOException {
    Map<String, byte[]> segments = FormatVersion1Test.committedSegments();
    Map<Long, ByteBuffer> written = replay(segments);
    int incomplete = 0;
    for (int round = 0; round < 3000; round++) {
      Map<String, byte[]> damaged = new TreeMap<>(segments);
      damaged.replaceAll((name, bytes) -> random.nextBoolean() ? mangled(bytes) : bytes);
      long before = threads.getCurrentThreadAllocatedBytes();
      Map<Long, ByteBuffer> replayed = replay(damaged);
      assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(MOST_ALLOCATED);
      assertThat(written.entrySet().containsAll(replayed.entrySet()))
          .as("round %d", round)
          .isTrue();
      incomplete += replayed.size() < written.size() ? 1 : 0;
    }
    assertThat(incomplete).isGreaterThan(1000);
  }

  private Map<Long, ByteBuffer> replay(Map<String, byte[]> segments) throws IOException {
    SimulatedDisk disk = SteppedBroker.newDisk();
    segments.forEach(disk::put);
    Map<Long, ByteBuffer> records = new HashMap<>();
    Replay replay =
        new Replay() {
          @Override
          public void record(long position, ByteBuffer payload) {
            records.put(position, ByteBuffer.allocate(payload.remaining()).put(payload).flip());
          }

          @Override
          public void salvaged(String damage) {}
        };
    DiskExecutors direct =
        new DiskExecutors(Runnable::run, Runnable::run, Runnable::run, Runnable::run);
    try {
      new Journal(new Journal.Parts(disk, SteppedBroker.TINY, direct, random), true, replay)
          .close();
    } catch (WarrenException refusal) {
      assertThat(refusal).hasMessageContaining("has format version");
    }
    return records;
  }
}
