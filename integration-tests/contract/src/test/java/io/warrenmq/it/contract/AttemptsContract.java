package io.warrenmq.it.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.warrenmq.Feature;
import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.Subscription;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.backend.model.Outcome;
import io.warrenmq.runtime.backend.policy.QueuePolicy;
import io.warrenmq.runtime.backend.policy.RetryPolicy;
import io.warrenmq.runtime.support.FailureText;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What follows each outcome of an attempt, and a lease that lapses. */
abstract class AttemptsContract extends ContractTopic {
  AttemptsContract(BackendContract contract) {
    super(contract);
  }

  @Test
  void aFailingMessageBacksOffDiesAndIsRedrivenWithFreshAttempts() {
    policies.put(queue, attempts(3, Duration.ofMillis(100)));
    var backend = open();
    var reader = new Reader(backend, queue);
    MessageId id = get(send(backend, "bad"));

    reader.next(new Outcome.Requeue(Duration.ZERO));
    Instant start = Instant.now();
    var deliveries = Stream.generate(() -> reader.next(FAILED)).limit(3).toList();

    assertThat(Duration.between(start, Instant.now())).isGreaterThan(Duration.ofMillis(300));
    assertThat(deliveries).extracting(Delivery::attempt).containsExactly(1, 2, 3);
    assertThat(deliveries).extracting(Delivery::id).containsOnly(id);
    assertThat(deliveries.get(2).lastFailure()).contains("boom");
    assertThat(deliveries.get(2).envelope().metadata().getHeaders()).isEmpty();
    await().until(() -> stats(backend, queue).dead() == 1);

    assertThat(get(backend.administration().redrive(Destination.queue(queue), 5))).isEqualTo(1);
    Delivery again = reader.next();
    assertThat(again.id()).isEqualTo(id);
    assertThat(again.attempt()).isEqualTo(1);
    assertThat(stats(backend, queue).dead()).isZero();
  }

  @Test
  void aRetrysOwnDelayReplacesTheBackoffAndSpendsAnAttempt() {
    policies.put(queue, attempts(3, AN_HOUR));
    var backend = open();
    var reader = new Reader(backend, queue);
    get(send(backend, "again"));
    Delivery first = claimed(reader.next());
    Instant failed = Instant.now();

    first.settle(new Outcome.Retry("busy", Duration.ofMillis(200)));

    Delivery second = reader.next();
    assertThat(Instant.now()).isAfterOrEqualTo(failed.plusMillis(200));
    assertThat(second.attempt()).isEqualTo(2);
    assertThat(second.lastFailure()).contains("busy");
  }

  @Test
  void aMessageInItsBackoffHoldsUpNoOther() {
    policies.put(queue, attempts(3, AN_HOUR));
    var backend = open();
    sendAll(backend, "failing", "next");
    var reader = new Reader(backend, queue, 1);

    reader.next(FAILED);

    assertThat(reader.ack()).isEqualTo("next");
    assertGetsNothing(reader);
  }

  @Test
  void aRequeueWaitsForItsDelayAndSpendsNoAttempt() {
    policies.put(queue, attempts(1, Duration.ZERO));
    var backend = open();
    var reader = new Reader(backend, queue);
    get(send(backend, "not yet"));
    Delivery first = claimed(reader.next());
    Instant requeued = Instant.now();

    first.settle(new Outcome.Requeue(Duration.ofMillis(200)));

    assertThat(reader.next().attempt()).isEqualTo(1);
    assertThat(Instant.now()).isAfterOrEqualTo(requeued.plusMillis(200));
  }

  @Test
  void aReleasedMessageGoesBackToItsPlaceAndSpendsNoAttempt() {
    policies.put(queue, attempts(1, Duration.ZERO));
    var backend = open();
    sendAll(backend, "released", "behind");
    BlockingQueue<Delivery> deliveries = new LinkedBlockingQueue<>();
    Subscription subscription = backend.subscribe(queue, 1, deliveries::add);
    subscription.request(1);
    await().until(() -> !deliveries.isEmpty());

    claimed(deliveries.remove()).settle(Outcome.RELEASE);
    await().until(() -> stats(backend, queue).inFlight() <= 0);
    subscription.request(1);

    await().until(() -> !deliveries.isEmpty());
    assertThat(body(deliveries.element())).isEqualTo("released");
    assertThat(deliveries.element().attempt()).isEqualTo(1);
  }

  @Test
  void onlyTheFirstSettleOfADeliveryCounts() {
    policies.put(queue, attempts(3, Duration.ZERO));
    var backend = open();
    var reader = new Reader(backend, queue);
    get(send(backend, "once"));
    Delivery acked = reader.next(Outcome.ACK);

    assertThat(acked.settle(FAILED)).isFalse();
    assertThat(acked.extendLease(AN_HOUR)).isFalse();
    assertGetsNothing(reader);
  }

  @Test
  void aLongFailureIsCut() {
    var backend = open();
    var reader = new Reader(backend, queue);
    String failure = "long ".repeat(1000) + "; caused by the root";
    get(send(backend, "bad"));

    reader.next(new Outcome.Retry(failure, Duration.ZERO));

    assertThat(reader.next().lastFailure()).contains(FailureText.cut(failure));
  }

  @Test
  void aLapsedLeaseSpendsAnAttemptAndAnExtendedOneDoesNot() {
    policies.put(queue, policy(Duration.ofMillis(300), null, null, QueuePolicy.UNLIMITED));
    var backend = openWith(Feature.EXTEND_LEASE);
    var reader = new Reader(backend, queue);
    get(send(backend, "slow"));
    AtomicInteger lapses = new AtomicInteger();

    Delivery first = reader.next();
    first.claim(lapses::incrementAndGet);
    Delivery second = reader.next();
    second.claim(lapses::incrementAndGet);

    assertThat(second.extendLease(MAX_WAIT)).isTrue();
    assertThat(first.settle(Outcome.ACK)).isFalse();
    assertThat(second.attempt()).isEqualTo(2);
    await().during(Duration.ofMillis(600)).until(() -> lapses.get() == 1);
    assertThat(second.settle(Outcome.ACK)).isTrue();
  }

  @Test
  void aLeaseStartsWithTheClaimAndItsLapseInTheLastAttemptMakesADeadLetter() {
    var once = new RetryPolicy(1, Duration.ZERO, 1, AN_HOUR, 0);
    policies.put(
        queue,
        new QueuePolicy(
            once, Duration.ofMillis(100), null, null, null, QueuePolicy.UNLIMITED, null));
    var backend = open();
    get(send(backend, "stuck"));
    Delivery delivery = new Reader(backend, queue).next();
    await().during(QUIET).until(() -> stats(backend, queue).dead() == 0);
    AtomicInteger lapses = new AtomicInteger();

    assertThat(delivery.claim(lapses::incrementAndGet)).isTrue();

    assertThat(deathReason(backend)).isEqualTo("max-attempts");
    await().until(() -> lapses.get() == 1);
    assertThat(delivery.extendLease(AN_HOUR)).isFalse();
  }

  @Test
  void aRenewalCutsAnExtendedLeaseBackToTheQueuesOwn() {
    policies.put(queue, policy(Duration.ofSeconds(1), null, null, QueuePolicy.UNLIMITED));
    var backend = openWith(Feature.EXTEND_LEASE);
    var reader = new Reader(backend, queue);
    get(send(backend, "slow"));
    Delivery first = claimed(reader.next());
    assertThat(first.extendLease(AN_HOUR)).isTrue();
    Instant renewed = Instant.now();

    first.renewLease();

    assertThat(reader.next().attempt()).isEqualTo(2);
    assertThat(Instant.now()).isAfterOrEqualTo(renewed.plusSeconds(1));
  }
}
