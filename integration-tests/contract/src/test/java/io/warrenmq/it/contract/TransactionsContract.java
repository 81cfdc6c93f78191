package io.warrenmq.it.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.warrenmq.MessageTooLargeException;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Transaction;
import io.warrenmq.runtime.backend.model.Binding;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.backend.model.ExchangeType;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.backend.model.Outcome;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** How sends follow the outcome of a transaction. */
abstract class TransactionsContract extends ContractTopic {
  TransactionsContract(BackendContract contract) {
    super(contract);
  }

  @Test
  void aTransactionsSendsArriveWithItsCommitAndNeverAfterItsRollback() {
    var backend = open();
    var reader = new Reader(backend, queue);
    Transaction committed = backend.join();
    Transaction rolledBack = backend.join();
    MessageId id = get(sendIn(committed, "committed"));
    get(sendIn(rolledBack, "rolled back"));

    get(rolledBack.rollback());
    get(send(backend, "outside"));
    assertThat(reader.ack()).isEqualTo("outside");
    get(committed.commit());

    assertThat(reader.next(Outcome.ACK).id()).isEqualTo(id);
    backend.close();
    assertThat(stats(open(), queue).ready()).isZero();
  }

  @Test
  void aCommitDeliversItsSendsInOrderAlsoThroughAnExchange() {
    String other = queue + "-other";
    var backend = open(bound(ExchangeType.FANOUT, Binding.of(exchange, other, "")));
    Transaction transaction = backend.join();
    List<String> bodies = IntStream.range(0, 50).mapToObj(Integer::toString).toList();
    bodies.stream().map(body -> sendIn(transaction, body)).toList().forEach(BackendDriver::get);
    get(send(transaction.sender(Destination.exchange(exchange)), "news", Envelope.NO_METADATA));
    var listener = new Reader(backend, other);
    assertGetsNothing(listener);

    get(transaction.commit());

    assertThat(new Reader(backend, queue).ack(50)).isEqualTo(bodies);
    assertThat(listener.ack()).isEqualTo("news");
  }

  @Test
  void aDelayedSendWaitsForItsDueTimeAfterTheCommit() {
    var backend = open();
    var reader = new Reader(backend, queue);
    Transaction transaction = backend.join();
    Instant start = Instant.now();
    get(send(transaction.sender(destination), "later", delay(500)));

    get(transaction.commit());

    assertThat(reader.ack()).isEqualTo("later");
    assertThat(Instant.now()).isAfterOrEqualTo(start.plusMillis(500));
  }

  @Test
  void aTransactionThatEndsInDoubtDeliversItsSends() {
    var backend = open();
    Transaction transaction = backend.join();
    MessageId id = get(sendIn(transaction, "in doubt"));

    get(transaction.endInDoubt());

    assertThat(new Reader(backend, queue).next().id()).isEqualTo(id);
  }

  @Test
  void aSendThatIsTooLargeIsRefusedBeforeTheCommit() {
    Transaction transaction = open().join();

    assertFails(sendIn(transaction, "x".repeat(BackendContract.MAX_MESSAGE_BYTES + 1)))
        .isInstanceOf(MessageTooLargeException.class);
    get(transaction.rollback());
  }

  @Test
  void aSendAfterTheOutcomeIsRefused() {
    var backend = open();
    Transaction committed = backend.join();
    Transaction rolledBack = backend.join();
    get(committed.commit());
    get(rolledBack.rollback());

    assertFails(sendIn(committed, "late")).isInstanceOf(WarrenException.class);
    assertFails(sendIn(rolledBack, "late")).isInstanceOf(WarrenException.class);
    assertNothingWaits(backend, new Reader(backend, queue));
  }
}
