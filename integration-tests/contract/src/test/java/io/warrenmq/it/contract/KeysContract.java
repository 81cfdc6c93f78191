package io.warrenmq.it.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.warrenmq.DuplicateKeyException;
import io.warrenmq.Feature;
import io.warrenmq.KeyOutcome;
import io.warrenmq.OnDuplicate;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.Transaction;
import io.warrenmq.runtime.backend.model.MessageId;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** Duplicates, cancels and reschedules, on a back end that has keys. */
abstract class KeysContract extends ContractTopic {
  private static final String KEY = "order-1";

  KeysContract(BackendContract contract) {
    super(contract);
  }

  @Test
  void aDuplicateKeyFailsTheSendOrKeepsOrReplacesTheWaitingMessage() {
    var backend = openWith(Feature.KEYS);
    MessageId first = get(send(backend, "first", keyed(OnDuplicate.FAIL).build()));

    assertFails(send(backend, "refused", keyed(OnDuplicate.FAIL).build()))
        .isInstanceOf(DuplicateKeyException.class);
    assertThat(get(send(backend, "dropped", keyed(OnDuplicate.KEEP).build()))).isEqualTo(first);
    get(send(backend, "replacement", keyed(OnDuplicate.REPLACE).build()));

    var reader = new Reader(backend, queue);
    assertThat(reader.ack()).isEqualTo("replacement");
    assertNothingWaits(backend, reader);
  }

  @Test
  void aCancelRemovesAWaitingMessageAlsoAfterAStop() {
    var backend = openWith(Feature.KEYS);
    get(send(backend, "cancelled", keyed(OnDuplicate.FAIL).build()));
    backend.close();
    var reopened = open();

    assertThat(cancel(reopened, KEY)).isEqualTo(KeyOutcome.DONE);

    assertThat(cancel(reopened, KEY)).isEqualTo(KeyOutcome.NOT_FOUND);
    assertNothingWaits(reopened, new Reader(reopened, queue));
  }

  @Test
  void aMessageThatIsCancelledInFlightIsNotRetried() {
    policies.put(queue, attempts(3, Duration.ZERO));
    var backend = openWith(Feature.KEYS);
    get(send(backend, "running", keyed(OnDuplicate.FAIL).build()));
    var reader = new Reader(backend, queue);
    Delivery running = claimed(reader.next());

    assertThat(cancel(backend, KEY)).isEqualTo(KeyOutcome.IN_FLIGHT);
    running.settle(FAILED);

    assertGetsNothing(reader);
    assertThat(stats(backend, queue).dead()).isZero();
  }

  @Test
  void aRescheduleGivesAWaitingMessageItsNewDueTime() {
    var backend = openWith(Feature.KEYS);
    get(send(backend, "moved", keyed(OnDuplicate.FAIL).withDelay(AN_HOUR).build()));
    Instant due = Instant.now().plusMillis(300);

    assertThat(reschedule(backend, KEY, due)).isEqualTo(KeyOutcome.DONE);

    assertThat(new Reader(backend, queue).ack()).isEqualTo("moved");
    assertThat(Instant.now()).isAfterOrEqualTo(due);
    assertThat(reschedule(backend, "unknown", due)).isEqualTo(KeyOutcome.NOT_FOUND);
  }

  @Test
  void aCancelInATransactionTakesEffectOnlyWithACommit() {
    var backend = openWith(Feature.KEYS);
    get(send(backend, "timer", keyed(OnDuplicate.FAIL).withDelay(AN_HOUR).build()));
    List<Function<Transaction, CompletableFuture<Void>>> endings =
        List.of(Transaction::rollback, Transaction::endInDoubt, Transaction::commit);

    for (var ending : endings) {
      Transaction transaction = backend.join();
      assertThat(cancelIn(transaction, KEY)).isEqualTo(KeyOutcome.DONE);
      get(ending.apply(transaction));
    }

    assertThat(cancel(backend, KEY)).isEqualTo(KeyOutcome.NOT_FOUND);
  }

  private static OutgoingMetadata.Builder keyed(OnDuplicate onDuplicate) {
    return OutgoingMetadata.builder().withKey(KEY, onDuplicate);
  }
}
