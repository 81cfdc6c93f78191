package io.warrenmq.runtime.embedded;

import static io.warrenmq.OnDuplicate.FAIL;
import static io.warrenmq.OnDuplicate.REPLACE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.warrenmq.DuplicateKeyException;
import io.warrenmq.KeyOutcome;
import io.warrenmq.MessageState;
import io.warrenmq.OnDuplicate;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.Transaction;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Outcome;
import io.warrenmq.runtime.embedded.journal.SimulatedDisk;
import java.time.Duration;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Sends whose key belongs to a message in flight, or to one of an open transaction. */
class KeysTest {
  private static final Destination QUEUE = Destination.queue("q");

  private final SimulatedDisk disk = SteppedBroker.newDisk();
  private SteppedBroker stepped = SteppedBroker.open(disk, Setup.PLAIN);

  /** Outside a transaction if that is null. */
  private void send(Transaction transaction, String body, OnDuplicate rule) {
    OutgoingMetadata metadata = OutgoingMetadata.builder().withKey("k", rule).build();
    if (transaction == null) {
      stepped.send("q", body, metadata);
    } else {
      stepped.await(
          Client.confirmed(
              confirm -> transaction.send(QUEUE, Client.envelope(body, metadata), confirm)));
    }
  }

  private Transaction sendInNewTransaction(String body, OnDuplicate rule) {
    Transaction transaction = stepped.broker.join();
    send(transaction, body, rule);
    return transaction;
  }

  private void sendDuplicate(Transaction transaction, String body) {
    assertThatThrownBy(() -> send(transaction, body, FAIL))
        .isInstanceOf(DuplicateKeyException.class);
  }

  private void end(Transaction transaction, boolean commit) {
    stepped.await(commit ? transaction.commit() : transaction.rollback());
  }

  private List<String> ready() {
    return stepped.bodies("q", MessageState.READY);
  }

  private void crash() {
    disk.losePower();
    stepped = SteppedBroker.open(disk, Setup.PLAIN);
  }

  @ParameterizedTest
  @CsvSource({
    "FAIL, false, b", "KEEP, false, b", "REPLACE, false, b",
    "FAIL, true, a", "KEEP, true, a", "REPLACE, true, a"
  })
  void aRefusedDuplicateIsDeliveredOnlyIfTheFirstSendOfItsKeyRollsBack(
      OnDuplicate firstRule, boolean firstCommits, String expected) {
    Transaction a = sendInNewTransaction("a", firstRule);
    Transaction b = stepped.broker.join();
    sendDuplicate(b, "b");
    end(b, true);
    assertThat(ready()).isEmpty();

    end(a, firstCommits);

    assertThat(ready()).containsExactly(expected);
    crash();
    assertThat(ready()).containsExactly(expected);
  }

  @ParameterizedTest
  @CsvSource({"true", "false"})
  void twoTransactionsThatEachCancelAndSendTheKeyLeaveTheLastOnesMessage(boolean firstEndsEarly) {
    send(null, "old", FAIL);
    Transaction a = stepped.broker.join();
    Transaction b = stepped.broker.join();
    List.of(a, b).forEach(it -> stepped.await(it.keys().orElseThrow().cancel(QUEUE, "k")));
    send(a, "a", FAIL);
    if (firstEndsEarly) {
      end(a, true);
    }
    send(b, "b", FAIL);
    if (!firstEndsEarly) {
      end(a, true);
    }

    end(b, true);

    assertThat(ready()).containsExactly("b");
  }

  @ParameterizedTest
  @CsvSource({"KEEP, true, a", "KEEP, false, b", "REPLACE, true, b", "REPLACE, false, b"})
  void aSendThatAllowsDuplicatesLeavesOneMessageToo(
      OnDuplicate rule, boolean firstCommits, String expected) {
    for (boolean inTransaction : new boolean[] {false, true}) {
      Transaction a = sendInNewTransaction("a", FAIL);
      if (inTransaction) {
        end(sendInNewTransaction("b", rule), true);
      } else {
        send(null, "b", rule);
      }

      end(a, firstCommits);

      assertThat(ready()).containsExactly(expected);
      stepped.await(stepped.admin.purge(QUEUE, MessageState.READY));
    }
  }

  @Test
  void ofManyDuplicatesOutsideATransactionOnlyTheFirstIsStored() {
    Transaction a = sendInNewTransaction("a", FAIL);
    IntStream.range(0, 50).forEach(i -> sendDuplicate(null, "b" + i));
    assertThat(stepped.engine.entries.count()).isEqualTo(2);

    end(a, false);

    assertThat(ready()).containsExactly("b0");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aStandbyFollowsItsOwnTransaction(boolean commit) {
    Transaction a = sendInNewTransaction("a", FAIL);
    Transaction b = stepped.broker.join();
    sendDuplicate(b, "b");
    end(a, false);
    assertThat(ready()).isEmpty();

    end(b, commit);

    assertThat(ready()).isEqualTo(commit ? List.of("b") : List.of());
  }

  @Test
  void aStandbyDoesNotFollowAFirstSendThatHasBeenHandled() {
    Transaction a = sendInNewTransaction("a", FAIL);
    Transaction b = stepped.broker.join();
    sendDuplicate(b, "b");
    end(a, true);
    Deque<Delivery> deliveries = stepped.consume("q", 1);
    assertThat(stepped.drain(deliveries)).containsExactly("a");

    end(b, true);

    assertThat(stepped.drain(deliveries)).isEmpty();
  }

  @Test
  void aCancelReachesAStandby() {
    Transaction a = sendInNewTransaction("a", FAIL);
    sendDuplicate(null, "b");

    assertThat(stepped.await(stepped.admin.cancel(QUEUE, "k"))).isEqualTo(KeyOutcome.DONE);
    end(a, false);

    assertThat(ready()).isEmpty();
  }

  /** The transaction's outcome is unknown, so its message cannot replace the committed one. */
  @Test
  void aCrashDeliversTheStandbyBesideTheSendInDoubt() {
    sendInNewTransaction("a", FAIL);
    sendDuplicate(null, "b");

    crash();

    assertThat(ready()).containsExactly("a", "b");
  }

  private Delivery startV1() {
    send(null, "v1", REPLACE);
    Delivery v1 = stepped.consume("q", 1).removeFirst();
    assertThat(v1.claim(() -> {})).isTrue();
    return v1;
  }

  @ParameterizedTest
  @CsvSource({"false, false", "false, true", "true, false", "true, true"})
  void aMessageThatIsReplacedInFlightDoesNotComeAgain(boolean inTransaction, boolean crashes) {
    Delivery v1 = startV1();
    if (inTransaction) {
      end(sendInNewTransaction("v2", REPLACE), true);
    } else {
      send(null, "v2", REPLACE);
    }

    if (crashes) {
      crash();
    } else {
      v1.settle(new Outcome.Retry("failed", Duration.ZERO));
    }

    assertThat(ready()).containsExactly("v2");
    assertThat(stepped.bodies("q", MessageState.DEAD)).isEmpty();
  }

  @Test
  void aReplacementThatIsRolledBackLeavesTheRetry() {
    Delivery v1 = startV1();
    end(sendInNewTransaction("v2", REPLACE), false);

    v1.settle(new Outcome.Retry("failed", Duration.ZERO));

    assertThat(ready()).containsExactly("v1");
  }
}
