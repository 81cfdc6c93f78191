package io.warrenmq.it.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;

import io.warrenmq.BrokerFullException;
import io.warrenmq.runtime.backend.Destination;
import io.warrenmq.runtime.backend.Envelope;
import io.warrenmq.runtime.backend.MessageId;
import io.warrenmq.runtime.backend.Outcome;
import io.warrenmq.runtime.backend.Transaction;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TransactionsIT extends BackendFixture {
  @Test
  void aTransactionsSendsArriveWithItsCommitAndNeverAfterItsRollback() {
    List<String> ofOthers = transactionQueues();
    var backend = open();
    var reader = new Reader(backend, queue);
    Transaction committed = backend.begin();
    Transaction rolledBack = backend.begin();
    MessageId id = get(sendIn(committed, "committed"));
    get(sendIn(rolledBack, "rolled back"));

    get(rolledBack.rollback());
    get(send(backend, "outside"));
    assertThat(reader.ack()).isEqualTo("outside");
    get(committed.commit());

    assertThat(reader.next(Outcome.ACK).id()).isEqualTo(id);
    backend.close();
    assertThat(transactionQueues()).isSubsetOf(ofOthers);
    assertThat(stats(open(), queue).ready()).isZero();
  }

  @Test
  void anOutageDeliversNeitherWhatIsRolledBackMeanwhileNorWhatIsStillOpen() {
    var backend = open();
    var reader = new Reader(backend, queue);
    Transaction rolledBack = backend.begin();
    Transaction stillOpen = backend.begin();
    get(sendIn(rolledBack, "rolled back"));
    get(sendIn(stillOpen, "open"));
    await().during(Cluster.UNTIL_A_QUEUE_IS_SAVED).until(reader.deliveries::isEmpty);

    cluster.kill(1);
    try {
      await().during(Duration.ofSeconds(6)).until(() -> backend.unreadyReason().isPresent());
      get(rolledBack.rollback());
    } finally {
      cluster.revive(1);
    }

    await().until(() -> backend.unreadyReason().isEmpty());
    await().during(Duration.ofSeconds(1)).until(reader.deliveries::isEmpty);
    get(stillOpen.commit());
    assertThat(reader.ack()).isEqualTo("open");
    backend.close();
    assertThat(stats(open(), queue).ready()).isZero();
  }

  @Test
  void openTransactionsHoldNoMoreThanTheLimitOfUnconfirmedBytes() {
    var backend = open();
    String megabyte = "x".repeat(1 << 20);
    Transaction large = backend.begin();
    IntStream.range(0, 31).forEach(i -> get(sendIn(large, megabyte)));

    assertFails(sendIn(large, megabyte))
        .isInstanceOf(BrokerFullException.class)
        .hasMessageContaining("max-unconfirmed-bytes");

    get(large.rollback());
    Transaction next = backend.begin();
    get(sendIn(next, megabyte));
    get(next.rollback());
  }

  private List<String> transactionQueues() {
    return cluster
        .ctl("list_queues name")
        .lines()
        .filter(name -> name.startsWith("warren.transactions"))
        .toList();
  }

  private CompletableFuture<MessageId> sendIn(Transaction transaction, String body) {
    return send(
        (envelope, confirm) -> transaction.send(Destination.queue(queue), envelope, confirm),
        body,
        Envelope.NO_METADATA);
  }
}
