package io.warrenmq.runtime.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.warrenmq.MessageState;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.embedded.journal.Journal;
import io.warrenmq.runtime.embedded.journal.SimulatedDisk;
import java.time.Duration;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A disk that goes wrong under a running broker. */
class DiskFaultTest {
  private static final Duration HOUR = Duration.ofHours(1);

  @RegisterExtension final BrokerLog log = new BrokerLog();

  private final SimulatedDisk disk = SteppedBroker.newDisk();
  private final ManualTime time = new ManualTime();
  private SteppedBroker stepped = start();

  private SteppedBroker start() {
    return SteppedBroker.open(disk, Setup.PLAIN, time);
  }

  /** Three timers, the second of which is damaged once it has left the broker's cache. */
  private String damageOneOfThreeTimers() {
    Stream.of("first", "second", "third")
        .forEach(body -> stepped.send("timers", body, OutgoingMetadata.ofDelay(HOUR)));
    IntStream.range(0, 10).forEach(i -> stepped.send("other", "x".repeat(400)));
    return disk.damage("second");
  }

  @Test
  void aBodyThatIsDamagedWhileRunningIsReportedAndNeverDelivered() {
    String file = damageOneOfThreeTimers();
    Deque<Delivery> deliveries = stepped.consume("timers", 10);
    stepped.advance(HOUR);

    assertThat(stepped.drain(deliveries)).containsExactly("first", "third");
    assertThat(stepped.broker.status().damageReports()).isOne();
    assertThat(stepped.broker.status().failure()).isEmpty();
    assertThat(log.take()).contains("'timers'", "is lost", file, "offset");
    assertThat(disk.list()).doesNotContain(file);

    disk.losePower();
    stepped = start();
    assertThat(stepped.broker.status().damageReports()).isZero();
    assertThat(stepped.stats("timers").ready()).isZero();
    assertThat(stepped.stats("other").ready()).isEqualTo(10);
  }

  @Test
  void theNextStartWorksHoweverSoonAfterTheLossWasSyncedThePowerFails() {
    damageOneOfThreeTimers();
    assertThat(stepped.bodies("timers", MessageState.DELAYED)).containsExactly("first", "third");
    do {
      SteppedBroker next = SteppedBroker.open(disk.copy(), Setup.PLAIN, time);
      assertThat(next.bodies("timers", MessageState.DELAYED)).containsExactly("first", "third");
    } while (stepped.step());
  }

  @Test
  void compactionReportsADamagedBodyAndDoesNotCopyIt() {
    String file = damageOneOfThreeTimers();
    Deque<Delivery> churn = stepped.consume("other", 10);
    for (int i = 0; i < 200; i++) {
      stepped.send("other", "x".repeat(400));
      stepped.drain(churn);
    }
    assertThat(log.take()).contains("is lost", file);
    stepped.broker.close();
    assertThat(start().bodies("timers", MessageState.DELAYED)).containsExactly("first", "third");
  }

  @Test
  void aFailedSyncStopsTheStoreForGoodAndFailsWhatWaitedForIt() {
    stepped.send("q", "safe");
    Deque<Delivery> deliveries = stepped.consume("other", 1);
    disk.failSyncAfter(0);

    assertThatThrownBy(() -> stepped.send("other", "in doubt"))
        .isInstanceOf(WarrenException.class)
        .hasMessageContainingAll("needs a restart", "Input/output error");
    assertThat(stepped.broker.status().failure()).isPresent();
    assertThat(log.take()).contains("needs a restart");
    assertThat(deliveries).isEmpty();
    assertThatThrownBy(() -> stepped.send("q", "later")).hasMessageContaining("needs a restart");
    assertThatThrownBy(() -> stepped.stats("q")).hasMessageContaining("needs a restart");
  }

  @Test
  void aSyncThatFailedOnTheWorkerFailsTheNextOneToo() {
    Journal journal = stepped.engine.journal;
    journal.syncInBackground(() -> {});
    disk.failSyncAfter(0);
    assertThatThrownBy(stepped::runWorkers).hasMessageContaining("Input/output error");
    assertThatThrownBy(journal::syncNow).hasMessageContaining("Input/output error");
  }

  @Test
  void anIntactRecordBeyondATornOneNeverComesBack() {
    stepped.send("q", "safe");
    stepped.rest();
    List<CompletableFuture<MessageId>> unsynced =
        List.of(
            Client.send(stepped.broker, "q", "torn" + " ".repeat(100)),
            Client.send(stepped.broker, "q", "beyond"));
    disk.crashAfter(1);
    stepped.rest();
    assertThat(unsynced).allMatch(CompletableFuture::isCompletedExceptionally);
    disk.damage("torn");

    // With one of these lengths, the new records end just where the old one starts.
    for (int length = 0; length < 150; length++) {
      SimulatedDisk copy = disk.copy();
      SteppedBroker.open(copy, Setup.PLAIN, time).send("q", "x".repeat(length));
      assertThat(SteppedBroker.open(copy, Setup.PLAIN, time).bodies("q", MessageState.READY))
          .containsExactly("safe", "x".repeat(length));
    }
  }

  @Test
  void whatAFailedSyncLeftInThePageCacheIsOnTheDiskBeforeItIsShown() {
    stepped.send("q", "safe");
    disk.failSyncAfter(0);
    assertThatThrownBy(() -> stepped.send("q", "in doubt")).isInstanceOf(WarrenException.class);
    disk.restartProcess();
    assertThat(start().bodies("q", MessageState.READY)).containsExactly("safe", "in doubt");

    disk.losePower();
    assertThat(start().bodies("q", MessageState.READY)).containsExactly("safe", "in doubt");
  }
}
