package io.warrenmq.runtime.embedded;

import static org.assertj.core.api.Assertions.assertThat;

import io.warrenmq.KeyOutcome;
import io.warrenmq.MessageState;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.QueueStats;
import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.Subscription;
import io.warrenmq.runtime.backend.model.Binding;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.backend.model.ExchangeType;
import io.warrenmq.runtime.backend.model.Outcome;
import io.warrenmq.runtime.backend.model.Topology;
import io.warrenmq.runtime.backend.policy.QueuePolicy;
import io.warrenmq.runtime.backend.policy.RetryPolicy;
import io.warrenmq.runtime.embedded.journal.SimulatedDisk;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which consumer gets a message, and when. */
class DispatchTest {
  private static final Destination QUEUE = Destination.queue("q");

  private final SimulatedDisk disk = SteppedBroker.newDisk();
  private SteppedBroker stepped = SteppedBroker.open(disk, Setup.PLAIN);

  private void sendNumbers(int count) {
    IntStream.range(0, count).forEach(i -> stepped.send("q", String.valueOf(i)));
    stepped.rest();
  }

  private void limitRate(long deliveries, Duration period) {
    QueuePolicy policy =
        new QueuePolicy(
            RetryPolicy.DEFAULT,
            Duration.ofHours(1),
            null,
            null,
            null,
            QueuePolicy.UNLIMITED,
            new QueuePolicy.RateLimit(deliveries, period));
    stepped = SteppedBroker.open(SteppedBroker.newDisk(), Setup.settings(queue -> policy));
  }

  @Test
  void consumersWithRoomTakeTurns() {
    List<Deque<Delivery>> consumers =
        Stream.generate(() -> stepped.consume("q", 10)).limit(3).toList();
    sendNumbers(7);
    assertThat(consumers.get(0)).map(Client::text).containsExactly("0", "3", "6");
    assertThat(consumers.get(1)).map(Client::text).containsExactly("1", "4");
    assertThat(consumers.get(2)).map(Client::text).containsExactly("2", "5");
  }

  @Test
  void aConsumerHoldsNoMoreThanItsPrefetchAndNothingWaitsBehindIt() {
    Deque<Delivery> busy = stepped.consume("q", 2);
    Deque<Delivery> quick = stepped.consume("q", 1);
    sendNumbers(8);
    assertThat(stepped.drain(quick)).containsExactly("1", "3", "4", "5", "6", "7");
    assertThat(busy).map(Client::text).containsExactly("0", "2");
  }

  @Test
  void aConsumerGetsNoMoreThanItAskedFor() {
    sendNumbers(5);
    Deque<Delivery> deliveries = new ArrayDeque<>();
    Subscription subscription = stepped.broker.subscribe("q", 10, deliveries::add);
    subscription.request(2);
    assertThat(stepped.drain(deliveries)).containsExactly("0", "1");
    subscription.request(1);
    assertThat(stepped.drain(deliveries)).containsExactly("2");
  }

  @Test
  void whatALeavingConsumerHeldGoesToAnotherInOrderAndSpendsNoAttempt() {
    sendNumbers(3);
    Deque<Delivery> held = new ArrayDeque<>();
    Subscription leaving = stepped.broker.subscribe("q", 10, held::add);
    leaving.request(10);
    Deque<Delivery> staying = new ArrayDeque<>();
    stepped.rest();
    assertThat(held.getFirst().claim(() -> {})).isTrue();
    stepped.broker.subscribe("q", 10, staying::add).request(10);
    leaving.close();
    stepped.rest();

    assertThat(staying).map(Client::text).containsExactly("0", "1", "2");
    assertThat(staying).map(Delivery::attempt).containsOnly(1);
    assertThat(held.getFirst().settle(Outcome.ACK)).isFalse();
  }

  @Test
  void aMessageInAConsumersBufferCanStillBeCancelledExpireOrBePaused() {
    stepped.send("q", "cancelled", OutgoingMetadata.builder().withKey("k").build());
    stepped.send("q", "expired", OutgoingMetadata.builder().withTtl(Duration.ofSeconds(1)).build());
    stepped.send("q", "paused");
    Deque<Delivery> buffer = stepped.consume("q", 10);
    assertThat(buffer).hasSize(3);

    assertThat(stepped.await(stepped.admin.cancel(QUEUE, "k"))).isEqualTo(KeyOutcome.DONE);
    stepped.advance(Duration.ofSeconds(1));
    stepped.await(stepped.admin.setPaused(QUEUE, true));
    assertThat(stepped.drain(buffer)).isEmpty();
    stepped.await(stepped.admin.setPaused(QUEUE, false));
    assertThat(stepped.drain(buffer)).containsExactly("paused");
    assertThat(stepped.bodies("q", MessageState.DEAD)).containsExactly("expired");
  }

  @Test
  void theLeaseStartsWithTheClaimAndNotInTheBuffer() {
    sendNumbers(1);
    Delivery delivery = stepped.consume("q", 1).getFirst();
    stepped.advance(Duration.ofHours(2));
    AtomicBoolean lapsed = new AtomicBoolean();
    assertThat(delivery.claim(() -> lapsed.set(true))).isTrue();
    stepped.advance(QueuePolicy.DEFAULT.lease().minusSeconds(1));
    assertThat(lapsed).isFalse();
    stepped.advance(Duration.ofSeconds(1));
    assertThat(lapsed).isTrue();
    assertThat(stepped.broker.status().stuckQueues()).containsExactly("q");
    assertThat(delivery.settle(Outcome.ACK)).isFalse();
    stepped.rest();
    assertThat(stepped.broker.status().stuckQueues()).isEmpty();
  }

  @Test
  void aHigherPriorityPassesALongBacklog() {
    sendNumbers(1500);
    Deque<Delivery> deliveries = stepped.consume("q", 1);
    stepped.send("q", "urgent", OutgoingMetadata.builder().withPriority(9).build());
    stepped.rest();
    assertThat(stepped.drain(deliveries)).hasSize(1501).startsWith("0", "urgent", "1", "2");
  }

  @Test
  void aTemporaryQueueSharesABroadcastAndIsGoneAfterACrash() {
    Topology topology =
        new Topology(
            Set.of("q"), Map.of("news", ExchangeType.FANOUT), Set.of(Binding.of("news", "q", "")));
    stepped.await(stepped.broker.declare(topology));
    stepped.await(stepped.broker.declareTemporary("mine", List.of(Binding.of("news", "mine", ""))));
    stepped.await(
        Client.send(stepped.broker, Destination.exchange("news"), "hello", Envelope.NO_METADATA));
    assertThat(stepped.bodies("mine", MessageState.READY)).containsExactly("hello");

    disk.losePower();
    stepped = SteppedBroker.open(disk, Setup.PLAIN);
    assertThat(stepped.await(stepped.admin.queues())).map(QueueStats::name).containsExactly("q");
    assertThat(stepped.bodies("q", MessageState.READY)).containsExactly("hello");
  }

  @ParameterizedTest
  @CsvSource({"10, PT1S, PT0.01S", "600, PT1M, PT0.01S", "1, PT1M, PT1S", "1000, PT1S, PT0.005S"})
  void aRateLimitSpreadsDeliveriesEvenlyAndSavesNothingUp(
      long deliveries, Duration period, Duration step) {
    limitRate(deliveries, period);
    Deque<Delivery> consumer = stepped.consume("q", 256);
    stepped.advance(Duration.ofHours(1));
    sendNumbers(300);
    Duration interval = period.dividedBy(deliveries);
    int burst = stepped.drain(consumer).size();
    assertThat((long) burst).isBetween(1L, Math.max(1, Duration.ofMillis(25).dividedBy(interval)));

    int delivered = 0;
    for (int steps = 1; delivered < 30; steps++) {
      stepped.advance(step);
      delivered += stepped.drain(consumer).size();
      assertThat((long) delivered).isEqualTo(step.multipliedBy(steps).dividedBy(interval));
    }
  }

  @Test
  void whatWaitedForABusyHandlerDoesNotComeAsABurst() {
    limitRate(10, Duration.ofSeconds(1));
    sendNumbers(100);
    Deque<Delivery> consumer = stepped.consume("q", 256);
    IntStream.range(0, 100).forEach(i -> stepped.advance(Duration.ofMillis(100)));
    assertThat(stepped.drain(consumer)).hasSize(1);
  }
}
