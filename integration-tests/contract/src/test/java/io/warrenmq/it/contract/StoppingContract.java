package io.warrenmq.it.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.warrenmq.QueueFullException;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.WhenFull;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.backend.model.Outcome;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What a stop ends, and what is there when the back end opens again. */
abstract class StoppingContract extends ContractTopic {
  StoppingContract(BackendContract contract) {
    super(contract);
  }

  @Test
  void aBurstArrivesInOrderAndNothingAckedComesAgainAfterAStop() {
    var backend = open();
    List<String> bodies = IntStream.range(0, 10_000).mapToObj(Integer::toString).toList();
    var sends = bodies.stream().map(body -> send(backend, body)).toList();
    backend.close();
    assertThat(sends).allSatisfy(send -> assertThat(send).isCompleted());
    assertFails(send(backend, "late")).hasMessage("Warren has stopped");

    var second = open();
    assertThat(new Reader(second, queue).ack(9_990)).isEqualTo(bodies.subList(0, 9_990));
    second.close();

    assertThat(new Reader(open(), queue).ack(10)).isEqualTo(bodies.subList(9_990, 10_000));
  }

  @Test
  void gracefulStopsSpendNoAttemptHoweverManyThereAre() {
    policies.put(queue, attempts(1, Duration.ZERO));
    var first = open();
    get(send(first, "a"));
    get(send(first, "b"));
    first.close();

    for (int stop = 0; stop < 5; stop++) {
      var backend = open();
      assertThat(new Reader(backend, queue).next().claim(() -> {})).isTrue();
      get(backend.stopDeliveries());
      backend.close();
    }

    var reader = new Reader(open(), queue);
    var deliveries = List.of(reader.next(Outcome.ACK), reader.next(Outcome.ACK));
    assertThat(deliveries).extracting(BackendDriver::body).containsExactlyInAnyOrder("a", "b");
    assertThat(deliveries).extracting(Delivery::attempt).containsOnly(1);
  }

  @Test
  void afterDeliveriesStopNoClaimSucceedsWhileSendsAndSettlesGoOn() {
    var backend = open();
    sendAll(backend, "running", "reserved");
    var reader = new Reader(backend, queue);
    Delivery running = claimed(reader.next());
    Delivery reserved = reader.next();

    get(backend.stopDeliveries());

    assertThat(reserved.claim(() -> {})).isFalse();
    assertThat(running.settle(Outcome.ACK)).isTrue();
    get(send(backend, "sent while stopping"));
    backend.close();
    var reopened = open();
    var next = new Reader(reopened, queue);
    assertThat(next.ack(2)).containsExactlyInAnyOrder("reserved", "sent while stopping");
    assertNothingWaits(reopened, next);
  }

  @Test
  void aRetryKeepsItsAttemptsAndItsFailureAcrossAStop() {
    var backend = open();
    get(send(backend, "failing"));
    Delivery first = claimed(new Reader(backend, queue).next());
    get(backend.stopDeliveries());
    first.settle(new Outcome.Retry("boom", Duration.ofMillis(100)));
    backend.close();

    Delivery second = new Reader(open(), queue).next();

    assertThat(second.attempt()).isEqualTo(2);
    assertThat(second.lastFailure()).contains("boom");
  }

  @Test
  void aStopFailsASendThatWaitsForRoomAndEveryLaterCall() {
    policies.put(queue, policy(AN_HOUR, null, null, 2));
    var backend = open();
    await()
        .until(
            () -> get(send(backend, "filler").handle((id, e) -> e instanceof QueueFullException)));
    var waiting = send(backend.sender(destination, WhenFull.WAIT), "waiting", Envelope.NO_METADATA);

    backend.close();

    assertFails(waiting).isInstanceOf(WarrenException.class);
    assertFails(backend.administration().stats(destination)).isInstanceOf(WarrenException.class);
  }
}
