package io.warrenmq.runtime.embedded;

import static io.warrenmq.runtime.embedded.Setup.NO_LIMIT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.warrenmq.BrokerFullException;
import io.warrenmq.MessageState;
import io.warrenmq.MessageTooLargeException;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.QueueStats;
import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.Sender;
import io.warrenmq.runtime.backend.WhenFull;
import io.warrenmq.runtime.backend.model.DeathReason;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.backend.model.Outcome;
import io.warrenmq.runtime.embedded.journal.JournalSizes;
import io.warrenmq.runtime.embedded.journal.SimulatedDisk;
import io.warrenmq.runtime.support.Micros;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** At each limit a send fails by name, consumers go on, and sends resume by themselves. */
class BrokerLimitsTest {
  private static final Destination QUEUE = Destination.queue("q");
  private static final JournalSizes SIZES = new JournalSizes(16 << 10, 64 << 10, 4 << 10);
  private static final int MOST_SENDS = 100_000;

  @RegisterExtension final BrokerLog log = new BrokerLog();

  private final SimulatedDisk disk = SteppedBroker.newDisk();
  private final ManualTime time = new ManualTime();
  private SteppedBroker stepped;

  private void start(BrokerSettings settings) {
    stepped = new SteppedBroker(disk, SIZES, settings, time, new SplittableRandom(1));
  }

  /** Returns the bodies that were accepted. */
  private List<String> sendUntilRefused(int bodyBytes, OutgoingMetadata metadata, String setting) {
    List<String> accepted = new ArrayList<>();
    assertThatThrownBy(
            () -> {
              while (accepted.size() < MOST_SENDS) {
                String body = accepted.size() + "x".repeat(bodyBytes);
                stepped.send("q", body, metadata);
                accepted.add(body);
              }
            })
        .isInstanceOf(BrokerFullException.class)
        .hasMessageContaining(setting);
    assertThat(stepped.broker.status().isFull()).isTrue();
    return accepted;
  }

  private List<String> fillTheDisk(int bodyBytes) {
    disk.leaveFree(500 << 10);
    start(Setup.PLAIN);
    return sendUntilRefused(bodyBytes, Envelope.NO_METADATA, "is full");
  }

  private CompletableFuture<MessageId> sendWaiting(String body) {
    return Client.confirmed(
        confirm ->
            stepped
                .broker
                .sender(QUEUE, WhenFull.WAIT)
                .send(Client.envelope(body, Envelope.NO_METADATA), confirm));
  }

  private void assertThatSendsResume() {
    stepped.idle(Duration.ofSeconds(1));
    stepped.idle(Duration.ofSeconds(1));
    assertThat(stepped.broker.status().isFull()).isFalse();
    stepped.send("after", "room again");
    assertThat(stepped.bodies("after", MessageState.READY)).containsExactly("room again");
  }

  @Test
  void aMessageMayBeAsLargeAsTheLimitEvenIfThatIsLargerThanASegment() {
    int most = 3 * SIZES.maxSegment();
    start(Setup.limits(most, NO_LIMIT, NO_LIMIT, 0));
    assertThatThrownBy(() -> stepped.send("q", "x".repeat(most + 1)))
        .isInstanceOf(MessageTooLargeException.class)
        .hasMessageContaining("max-message-size");
    stepped.send("q", "x".repeat(most));
    disk.losePower();
    start(Setup.PLAIN);
    assertThat(stepped.bodies("q", MessageState.READY)).containsExactly("x".repeat(most));
  }

  @Test
  void aListenersBurstPastTheUnconfirmedBytesIsRefusedAtOnceAndNothingBelowItIs() {
    start(Setup.limits(1000, 50_000, NO_LIMIT, 0));
    Sender sender = stepped.broker.limitedSender(Destination.queue("q"));
    Envelope envelope = Client.envelope("x".repeat(1000), Envelope.NO_METADATA);
    List<CompletableFuture<MessageId>> burst =
        IntStream.range(0, 100)
            .mapToObj(i -> Client.confirmed(confirm -> sender.send(envelope, confirm)))
            .toList();
    int admitted = (int) burst.stream().filter(send -> !send.isDone()).count();
    assertThat(admitted).isBetween(35, 50);
    assertThatThrownBy(() -> stepped.await(burst.get(admitted)))
        .isInstanceOf(BrokerFullException.class)
        .hasMessageContaining("max-unconfirmed-bytes");

    burst.subList(0, admitted).forEach(stepped::await);
    assertThat(stepped.stats("q").ready()).isEqualTo(admitted);
    assertThatSendsResume();
  }

  @Test
  void aFullIndexRefusesSendsOrMakesThemWaitUntilConsumersHaveMadeRoom() {
    start(Setup.limits(1000, NO_LIMIT, 100_000, 0));
    List<String> accepted =
        sendUntilRefused(1, OutgoingMetadata.builder().withGroup("g").build(), "max-index-memory");
    CompletableFuture<MessageId> waiting = sendWaiting("patient");
    stepped.idle(Duration.ofSeconds(1));
    assertThat(waiting).isNotDone();

    List<String> drained = stepped.drain(stepped.consume("q", 10));
    assertThat(waiting).isCompleted();
    assertThat(drained.remove("patient")).isTrue();
    assertThat(drained).isEqualTo(accepted);
    assertThatSendsResume();
  }

  @Test
  void theLeastFreeDiskRefusesSendsWhileAcksGoOn() {
    start(Setup.limits(1000, NO_LIMIT, NO_LIMIT, 1 << 20));
    stepped.send("q", "before");
    disk.leaveFree((1 << 20) - 1);
    stepped.idle(Duration.ofSeconds(1));
    assertThat(sendUntilRefused(1, Envelope.NO_METADATA, "min-free-disk")).isEmpty();
    assertThat(stepped.drain(stepped.consume("q", 1))).containsExactly("before");
    disk.enlarge();
    assertThatSendsResume();
  }

  @ParameterizedTest
  @CsvSource({"0, 1", "0, 256", "300, 1", "20000, 1"})
  void aFullDiskIsDrainedWholeAndThatAloneLetsSendsResume(int bodyBytes, int prefetch) {
    List<String> accepted = fillTheDisk(bodyBytes);
    disk.leaveFree(0);
    assertThat(drainSlowly("q", prefetch, Outcome.ACK)).isEqualTo(accepted);
    assertThatSendsResume();
  }

  /** Gives the broker the time that it waits between two looks at a full disk. */
  private List<String> drainSlowly(String queue, int prefetch, Outcome outcome) {
    Deque<Delivery> deliveries = stepped.consume(queue, prefetch);
    List<String> bodies = new ArrayList<>();
    for (int idle = 0; idle < 10; idle++) {
      for (Delivery delivery; (delivery = deliveries.poll()) != null; idle = 0) {
        if (delivery.claim(() -> {})) {
          bodies.add(Client.text(delivery));
          delivery.settle(outcome);
        }
        stepped.rest();
      }
      stepped.idle(Duration.ofSeconds(5));
    }
    assertThat(stepped.broker.status().failure()).isEmpty();
    return bodies;
  }

  @Test
  void aStoreOnAFullDiskRestartsAnyNumberOfTimesWithConsumersAtWork() {
    List<String> accepted = fillTheDisk(20);
    disk.leaveFree(0);
    for (int i = 0; i < 40; i++) {
      stepped.consume("q", 256);
      stepped.idle(Duration.ofMinutes(10));
      if (i % 2 == 0) {
        stepped.broker.close();
      }
      assertThat(stepped.broker.status().failure()).as("life %d", i).isEmpty();
      disk.losePower();
      start(Setup.PLAIN);
    }
    time.wall += Micros.of(Duration.ofDays(1));
    List<String> kept = new ArrayList<>(drainSlowly("q", 256, Outcome.ACK));
    // Crashes during isolation have dead-lettered a few.
    kept.addAll(stepped.bodies("q", MessageState.DEAD));
    assertThat(kept).hasSameSizeAs(accepted);
    assertThat(Set.copyOf(kept)).isEqualTo(Set.copyOf(accepted));
  }

  @Test
  void handlersThatFailOnAFullDiskLoseNothingAndTheirDeadLettersCanBePurged() {
    List<String> accepted = fillTheDisk(300);
    disk.leaveFree(0);
    Outcome reject = new Outcome.DeadLetter(DeathReason.REJECTED, "y".repeat(1000));
    assertThat(drainSlowly("q", 16, reject)).isEqualTo(accepted);
    long moved = stepped.await(stepped.admin.purge(QUEUE, MessageState.DEAD));
    stepped.idle(Duration.ofSeconds(5));
    QueueStats stats = stepped.stats("q");
    assertThat(moved + stats.dead() + stats.ready()).isEqualTo(accepted.size());

    stepped.await(stepped.admin.purge(QUEUE, MessageState.READY));
    stepped.await(stepped.admin.purge(QUEUE, MessageState.DEAD));
    assertThatSendsResume();
  }

  @Test
  void aDiskThatWasFullWhileNobodySentRefusesNothingOnceItIsFreed() {
    start(Setup.PLAIN);
    stepped.send("q", "first");
    stepped.rest();
    disk.leaveFree(0);
    while (!stepped.engine.journal.isDiskFull()) {
      stepped.send("q", "x".repeat(300));
      stepped.rest();
    }
    disk.enlarge();
    stepped.idle(Duration.ofSeconds(1));
    stepped.send("after", "x".repeat(SIZES.maxSegment()));
    assertThat(stepped.stats("after").ready()).isOne();
  }

  @Test
  void aSenderThatWaitsForTheDiskGoesOnOnceItIsFreed() {
    fillTheDisk(300);
    CompletableFuture<MessageId> waiting = sendWaiting("x".repeat(300));
    stepped.idle(Duration.ofSeconds(1));
    assertThat(waiting).isNotDone();
    disk.enlarge();
    assertThatSendsResume();
    assertThat(waiting).isCompleted();
  }
}
