package io.warrenmq.runtime.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.warrenmq.BrokerFullException;
import io.warrenmq.MessageState;
import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.embedded.journal.JournalSizes;
import io.warrenmq.runtime.embedded.journal.SimulatedDisk;
import java.time.Duration;
import java.util.Deque;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A full disk on which even an overwrite needs new space, as on ZFS and Btrfs. */
class CopyOnWriteTest {
  private static final JournalSizes SIZES = new JournalSizes(16 << 10, 64 << 10, 4 << 10);
  private static final Duration SECOND = Duration.ofSeconds(1);
  private static final String BODY = "x".repeat(1000);

  @RegisterExtension final BrokerLog log = new BrokerLog();

  private SimulatedDisk disk;
  private SteppedBroker stepped;

  private void start(int seed, long freeBytes) {
    RandomGenerator random = new SplittableRandom(seed);
    disk = new SimulatedDisk(random);
    disk.copyOnWrite();
    disk.leaveFree(freeBytes);
    stepped = new SteppedBroker(disk, SIZES, Setup.PLAIN, new ManualTime(), random);
  }

  private int sendUntilRefused() {
    AtomicInteger sent = new AtomicInteger();
    assertThatThrownBy(
            () -> {
              for (; sent.get() < 10_000; sent.incrementAndGet()) {
                stepped.send("q", BODY);
              }
            })
        .isInstanceOf(BrokerFullException.class)
        .hasMessageContaining("is full");
    return sent.get();
  }

  private int drain(Deque<Delivery> deliveries) {
    int acked = 0;
    for (int i = 0; i < 10; i++) {
      acked += stepped.drain(deliveries).size();
      stepped.idle(SECOND);
    }
    return acked;
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4})
  void aBacklogThatFillsTheDiskIsDrainedAndSendsResume(int seed) {
    start(seed, seed * (400L << 10));

    int sent = sendUntilRefused();

    assertThat(sent).isGreaterThan(50);
    assertThat(stepped.broker.status().isFull()).isTrue();
    assertThat(drain(stepped.consume("q", 1 << seed))).isEqualTo(sent);
    stepped.send("q", "room again");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4})
  void consumersGoOnWhenAnotherProgramFillsTheDisk(int seed) {
    start(seed, 4 << 20);
    IntStream.range(0, 200).forEach(i -> stepped.send("q", BODY));
    stepped.rest();

    disk.leaveFree(0);

    assertThat(sendUntilRefused()).isZero();
    assertThat(drain(stepped.consume("q", 1 << seed))).isEqualTo(200);
    stepped.send("q", "room again");
  }

  @Test
  void theStoreOutlastsAProgramThatTakesEveryByteThatIsFreed() {
    start(1, 4 << 20);
    IntStream.range(0, 200).forEach(i -> stepped.send("q", BODY));
    stepped.rest();

    stepped.watcher = () -> disk.leaveFree(0);
    disk.leaveFree(0);
    assertThat(sendUntilRefused()).isZero();
    Deque<Delivery> deliveries = stepped.consume("q", 8);
    int acked = drain(deliveries);
    assertThat(sendUntilRefused()).isZero();
    assertThat(stepped.broker.status().failure()).isEmpty();

    stepped.watcher = () -> {};
    disk.enlarge();
    assertThat(acked + drain(deliveries)).isEqualTo(200);
    stepped.send("q", "room again");
  }

  @Test
  void aWriteSucceedsAlthoughTheDiskFillsJustBeforeIt() {
    start(1, 4 << 20);
    stepped.send("q", "before");
    stepped.rest();

    disk.fillAtNextWrite();
    stepped.send("q", "during");

    disk.losePower();
    stepped =
        new SteppedBroker(disk, SIZES, Setup.PLAIN, new ManualTime(), new SplittableRandom(1));
    assertThat(stepped.bodies("q", MessageState.READY)).containsExactly("before", "during");
  }
}
