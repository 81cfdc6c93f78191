package io.warrenmq.runtime.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.warrenmq.BrokerFullException;
import io.warrenmq.MessageState;
import io.warrenmq.OnDuplicate;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.Transaction;
import io.warrenmq.runtime.backend.model.Binding;
import io.warrenmq.runtime.backend.model.DeathReason;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.backend.model.ExchangeType;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.backend.model.Outcome;
import io.warrenmq.runtime.backend.model.Topology;
import io.warrenmq.runtime.embedded.journal.JournalSizes;
import io.warrenmq.runtime.embedded.journal.SimulatedDisk;
import io.warrenmq.runtime.embedded.records.ExchangeOptions;
import io.warrenmq.runtime.embedded.records.QueueOptions;
import io.warrenmq.runtime.embedded.records.StoredBinding;
import java.time.Duration;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** No caller can use more memory, disk or time than the limits allow it. */
class BoundedWorkTest {
  private static final Destination QUEUE = Destination.queue("q");
  private static final JournalSizes SMALL = new JournalSizes(16 << 10, 64 << 10, 4 << 10);
  private static final JournalSizes LARGE = new JournalSizes(1 << 20, 4 << 20, 64 << 10);

  @RegisterExtension final BrokerLog log = new BrokerLog();

  private final SimulatedDisk disk = SteppedBroker.newDisk();
  private final ManualTime time = new ManualTime();
  private SteppedBroker stepped;
  private ListenerApi listenerApi;

  private void start(JournalSizes sizes, long indexBytes) {
    BrokerSettings settings = Setup.limits(1 << 20, Setup.NO_LIMIT, indexBytes, 0);
    stepped = new SteppedBroker(disk, sizes, settings, time, new SplittableRandom(1));
    listenerApi = stepped.broker.listenerApi();
  }

  private <T> void awaitAll(int count, IntFunction<CompletableFuture<T>> call) {
    IntStream.range(0, count).mapToObj(call).toList().forEach(stepped::await);
  }

  private void callUntilFull(int most, IntFunction<CompletableFuture<?>> call) {
    assertThatThrownBy(() -> IntStream.range(0, most).forEach(i -> stepped.await(call.apply(i))))
        .isInstanceOf(BrokerFullException.class);
  }

  private void fill(String queue, int count) {
    awaitAll(count, i -> Client.send(stepped.broker, queue, "m"));
  }

  private static CompletableFuture<MessageId> send(
      Transaction in, String body, OutgoingMetadata as) {
    return Client.confirmed(confirm -> in.send(QUEUE, Client.envelope(body, as), confirm));
  }

  private static QueueOptions durableQueue(int declarationBytes) {
    return new QueueOptions(
        QueueOptions.Lifetime.DURABLE,
        new QueueOptions.Handling(Duration.ofMinutes(1), 1, 0, false),
        QueueOptions.Bounds.NONE,
        null,
        new byte[declarationBytes],
        QueueOptions.Kept.NONE);
  }

  private static Binding binding(String exchange, String target) {
    return new Binding(exchange, target, "", Map.of(), false);
  }

  private CompletableFuture<?> declareFanout(
      String name, boolean autoDelete, int declarationBytes) {
    return listenerApi.declareExchange(
        name,
        ExchangeType.FANOUT,
        new ExchangeOptions(true, autoDelete, null, new byte[declarationBytes]));
  }

  /** The 150,000 messages would take 20 billion steps if each looked at the others. */
  @ParameterizedTest
  @EnumSource(names = {"KEEP", "REPLACE"})
  @Timeout(60)
  void aTransactionMaySendOneKeyAnyNumberOfTimes(OnDuplicate rule) {
    start(LARGE, Setup.NO_LIMIT);
    Transaction transaction = stepped.broker.join();
    OutgoingMetadata keyed = OutgoingMetadata.builder().withKey("reindex", rule).build();
    awaitAll(150_000, i -> send(transaction, "m" + i, keyed));
    stepped.await(transaction.commit());
    assertThat(stepped.bodies("q", MessageState.READY))
        .containsExactly(rule == OnDuplicate.KEEP ? "m0" : "m149999");
  }

  @Test
  void whatATransactionRemembersCountsAgainstTheIndexUntilItEnds() {
    start(LARGE, 100_000);
    stepped.send("q", "first");
    long before = stepped.engine.entries.bytes();
    Transaction transaction = stepped.broker.join();
    callUntilFull(1000, i -> send(transaction, "m", Envelope.NO_METADATA));
    stepped.await(transaction.rollback());
    assertThat(stepped.engine.entries.bytes()).isEqualTo(before);
  }

  @Test
  void aDelayedBroadcastToManyQueuesWaitsForTheIndexAndThenArrivesInFull() {
    long limit = 1 << 20;
    start(LARGE, limit);
    List<String> queues = IntStream.range(0, 100).mapToObj(i -> "q" + i).toList();
    Set<Binding> bindings = queues.stream().map(q -> binding("x", q)).collect(Collectors.toSet());
    stepped.await(
        stepped.broker.declare(new Topology(Set.of(), Map.of("x", ExchangeType.FANOUT), bindings)));
    OutgoingMetadata later = OutgoingMetadata.ofDelay(Duration.ofMinutes(1));
    awaitAll(1000, i -> Client.send(stepped.broker, Destination.exchange("x"), "m", later));

    stepped.advance(Duration.ofMinutes(1));
    assertThat(stepped.engine.entries.bytes()).isBetween(limit, limit * 3 / 2);

    long arrived = 0;
    for (int round = 0; round < 10; round++) {
      for (String queue : queues) {
        arrived += stepped.await(stepped.admin.purge(Destination.queue(queue), MessageState.READY));
      }
      stepped.idle(Duration.ofSeconds(1));
    }
    assertThat(arrived).isEqualTo(100 * 1000);
  }

  @Test
  void manyLongCallsAtOnceMakeNoLongTurn() {
    start(LARGE, Setup.NO_LIMIT);
    int[] ran = {0};
    IntStream.range(0, 1000).forEach(i -> stepped.engine.loop.later(() -> ran[0]++));
    stepped.engine.turn();
    assertThat(ran[0]).isBetween(1, 100);
    stepped.rest();
    assertThat(ran[0]).isEqualTo(1000);
  }

  @Test
  void smallMessagesForConsumersThatNeverAckCountForWhatTheyTake() {
    start(LARGE, Setup.NO_LIMIT);
    stepped.engine.bodyMemory.limitTo(1 << 20);
    fill("q", 20_000);
    assertThat(stepped.consume("q", Integer.MAX_VALUE).size()).isBetween(100, 1000);
  }

  @Test
  void readingAheadForBusyConsumersLeavesMemoryToOneWithRoom() {
    start(LARGE, Setup.NO_LIMIT);
    stepped.engine.bodyMemory.limitTo(40_000);
    for (int i = 0; i < 8; i++) {
      fill("busy" + i, 1000);
      stepped.consume("busy" + i, 1);
    }
    fill("q", 10);
    assertThat(stepped.consume("q", 10)).hasSize(10);
  }

  @Test
  void aQueueThatFoundNoMemoryGoesOnOnceOthersHaveFreedIt() {
    start(LARGE, Setup.NO_LIMIT);
    stepped.engine.bodyMemory.limitTo(10_000);
    IntStream.range(0, 8).forEach(i -> fill("hog" + i, 400));
    List<Deque<Delivery>> hogs =
        IntStream.range(0, 8).mapToObj(i -> stepped.consume("hog" + i, 400)).toList();
    fill("q", 5);
    Deque<Delivery> batch = stepped.consume("q", 5);
    assertThat(batch).hasSize(1);
    hogs.forEach(stepped::drain);
    assertThat(batch).hasSize(5);
  }

  @Test
  void deadLettersShareTheNameOfTheirQueueAfterARestartToo() {
    start(LARGE, Setup.NO_LIMIT);
    fill("q", 2);
    stepped
        .consume("q", 2)
        .forEach(delivery -> delivery.settle(new Outcome.DeadLetter(DeathReason.REJECTED, "no")));
    stepped.broker.close();
    start(LARGE, Setup.NO_LIMIT);
    List<Destination> origins =
        stepped.await(Client.exportPage(stepped.broker)).stream()
            .map(dead -> dead.message().death().origin())
            .toList();
    assertThat(origins.get(0)).isEqualTo(QUEUE).isSameAs(origins.get(1));
  }

  @Test
  void aClientsLargeDeclarationsCountAgainstTheIndex() {
    start(LARGE, 1 << 20);
    callUntilFull(20, i -> listenerApi.declareQueue("q" + i, durableQueue(100_000)));
    stepped
        .await(stepped.admin.queues())
        .forEach(queue -> stepped.await(stepped.admin.delete(queue.name())));
    assertThat(stepped.engine.entries.bytes()).isZero();
    callUntilFull(20, i -> declareFanout("x" + i, false, 100_000));
  }

  @Test
  void aConsumerCanRepeatItsDeclarationsAtTheLimitOfTheIndex() {
    start(LARGE, 20_000);
    Runnable declare =
        () -> {
          stepped.await(declareFanout("x", false, 0));
          stepped.await(listenerApi.declareQueue("q", durableQueue(0)));
          stepped.await(listenerApi.bind(StoredBinding.toQueue(binding("x", "q"))));
        };
    declare.run();
    callUntilFull(5000, i -> Client.send(stepped.broker, "q", "m"));
    declare.run();
    assertThat(stepped.drain(stepped.consume("q", 10))).isNotEmpty();
  }

  @Test
  void declarationsOnAFullDiskLeaveTheRoomForAcks() {
    disk.leaveFree(500 << 10);
    start(SMALL, Setup.NO_LIMIT);
    callUntilFull(10_000, i -> Client.send(stepped.broker, "q", "x".repeat(200)));
    long waiting = stepped.stats("q").ready();
    callUntilFull(10_000, i -> listenerApi.declareQueue("new" + i, durableQueue(200)));
    assertThat(stepped.drain(stepped.consume("q", 10))).hasSize((int) waiting);
  }

  @Test
  void queuesThatComeAndGoBesideOneLongTimerDoNotGrowTheLog() {
    start(SMALL, Setup.NO_LIMIT);
    stepped.send("q", "timer", OutgoingMetadata.ofDelay(Duration.ofDays(365)));
    for (int i = 0; i < 10_000; i++) {
      stepped.await(listenerApi.declareQueue("reply" + i, durableQueue(300)));
      stepped.await(listenerApi.deleteQueue("reply" + i, false, false));
    }
    assertThat(disk.usedBytes()).isLessThan(1 << 20);
  }

  @Test
  void aLongChainOfExchangesThatDeleteThemselvesGoesWithItsLast() {
    start(LARGE, Setup.NO_LIMIT);
    int length = 20_000;
    awaitAll(length + 1, i -> declareFanout("x" + i, true, 0).thenApply(info -> i));
    awaitAll(
        length,
        i ->
            listenerApi.bind(
                new StoredBinding(binding("x" + i, "x" + (i + 1)), Destination.Kind.EXCHANGE)));
    stepped.await(listenerApi.deleteExchange("x" + length, false));
    assertThat(listenerApi.exchangesDeleted()).isEqualTo(length + 1);
  }
}
