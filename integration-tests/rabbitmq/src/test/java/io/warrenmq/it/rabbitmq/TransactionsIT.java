package io.warrenmq.it.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;

import io.warrenmq.MessageState;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.Transaction;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.backend.model.Outcome;
import io.warrenmq.runtime.rabbitmq.RabbitBackend;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TransactionsIT extends BackendFixture {

  @Test
  void aStopAfterACommitAndARollbackLeavesNoTransactionQueue() {
    List<String> ofOthers = transactionQueues();
    var backend = open();
    Transaction committed = backend.join();
    Transaction rolledBack = backend.join();
    get(sendIn(committed, "committed"));
    get(sendIn(rolledBack, "rolled back"));
    get(rolledBack.rollback());
    get(committed.commit());
    assertThat(new Reader(backend, queue).ack()).isEqualTo("committed");

    backend.close();

    assertThat(transactionQueues()).isSubsetOf(ofOthers);
  }

  @Test
  void anOutageDeliversNeitherWhatIsRolledBackMeanwhileNorWhatIsStillOpen() {
    keepsOutcomesThrough(
        open(), () -> cluster.kill(1), Duration.ofSeconds(6), () -> cluster.revive(1));
  }

  @Test
  void norDoesACleanStopThatOutlastsTheGracePeriod() {
    Duration timeout = Duration.ofSeconds(3);
    keepsOutcomesThrough(
        open(settings(cluster.uris(), timeout), queues(queue)),
        () -> cluster.ctl("stop_app"),
        timeout.multipliedBy(5),
        () -> cluster.ctl("start_app"));
  }

  private void keepsOutcomesThrough(
      RabbitBackend backend, Runnable stop, Duration outage, Runnable start) {
    var reader = new Reader(backend, queue);
    Transaction rolledBack = backend.join();
    Transaction stillOpen = backend.join();
    get(sendIn(rolledBack, "rolled back"));
    get(sendIn(stillOpen, "open"));
    await().during(Cluster.UNTIL_A_QUEUE_IS_SAVED).until(reader.deliveries::isEmpty);

    stop.run();
    try {
      await().during(outage).until(() -> backend.unreadyReason().isPresent());
      get(rolledBack.rollback());
    } finally {
      start.run();
    }

    await().until(() -> backend.unreadyReason().isEmpty());
    await().during(Duration.ofSeconds(1)).until(reader.deliveries::isEmpty);
    get(stillOpen.commit());
    assertThat(reader.ack()).isEqualTo("open");
    backend.close();
    assertThat(stats(open(), queue).ready()).isZero();
  }

  @Test
  void transactionsPastTheLimitOfUnconfirmedBytesCommitInOrderOrRollBack() {
    var backend = open();
    List<String> bodies = IntStream.range(0, 40).mapToObj(i -> "%-1000000d".formatted(i)).toList();
    Transaction large = backend.join();
    Transaction rolledBack = backend.join();
    bodies.forEach(body -> get(sendIn(large, body)));
    get(sendIn(rolledBack, "x".repeat(1 << 20)));
    var metadata =
        OutgoingMetadata.builder().withHeader("at", Instant.EPOCH).withPriority(1).build();
    MessageId last = get(send(large.sender(Destination.queue(queue)), bodies.get(0), metadata));

    get(rolledBack.rollback());
    get(large.commit());

    var reader = new Reader(backend, queue);
    assertThat(reader.ack(40).equals(bodies)).as("the bodies, in order").isTrue();
    Delivery delivery = reader.next(Outcome.ACK);
    assertThat(delivery.id()).isEqualTo(last);
    assertThat(delivery.envelope().metadata().getHeaders()).isEqualTo(metadata.getHeaders());
    assertThat(delivery.envelope().metadata().getPriority()).isEqualTo(1);
    backend.close();
    assertThat(stats(open(), queue).ready()).isZero();
  }

  @Test
  void aHundredThousandSendsOfAKilobyteCommitInASmallHeap() throws Exception {
    var observer = open();
    try (var instance =
        Instance.on(cluster.uris(), queue, "mp.messaging.incoming.orders.enabled=false").ready()) {
      instance.tell("send-in-transaction 100000");

      await()
          .atMost(Duration.ofMinutes(5))
          .until(() -> instance.hasEnded() || !instance.events("committed").isEmpty());
      assertThat(instance.events("committed")).as(instance::log).hasSize(1);
      await().atMost(Duration.ofMinutes(5)).until(() -> stats(observer, queue).ready() >= 100_000);
      instance.stop();
    }
    assertThat(get(observer.administration().purge(Destination.queue(queue), MessageState.READY)))
        .isEqualTo(100_000);
  }
}
