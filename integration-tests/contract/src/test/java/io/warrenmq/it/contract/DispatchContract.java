package io.warrenmq.it.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.warrenmq.Feature;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.Subscription;
import io.warrenmq.runtime.backend.model.Outcome;
import io.warrenmq.runtime.backend.policy.QueuePolicy;
import io.warrenmq.runtime.backend.policy.RetryPolicy;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Which consumer gets which message, and in what order. */
abstract class DispatchContract extends ContractTopic {
  DispatchContract(BackendContract contract) {
    super(contract);
  }

  @Test
  void aConsumerGetsOneDeliveryForEachUnitOfCredit() {
    var backend = open();
    BlockingQueue<Delivery> deliveries = new LinkedBlockingQueue<>();
    Subscription subscription = backend.subscribe(queue, 10, deliveries::add);
    sendAll(backend, "a", "b", "c", "d");
    await().during(QUIET).until(deliveries::isEmpty);

    subscription.request(2);
    await().until(() -> deliveries.size() >= 2);
    deliveries.forEach(delivery -> claimed(delivery).settle(Outcome.ACK));
    await().during(QUIET).until(() -> deliveries.size() == 2);
    subscription.request(1);

    await().until(() -> deliveries.size() >= 3);
    assertThat(deliveries).extracting(BackendDriver::body).containsExactly("a", "b", "c");
  }

  @Test
  void aConsumerHoldsNoMoreThanItsPrefetchUntilItSettles() {
    var backend = open();
    sendAll(backend, "a", "b", "c", "d");
    var reader = new Reader(backend, queue, 2);
    Delivery first = claimed(reader.next());
    claimed(reader.next());
    assertGetsNothing(reader);

    first.settle(Outcome.ACK);

    assertThat(body(reader.next())).isEqualTo("c");
    assertGetsNothing(reader);
  }

  @Test
  void idleConsumersTakeTurns() {
    var backend = open();
    var one = new Reader(backend, queue);
    var other = new Reader(backend, queue);
    await().until(() -> stats(backend, queue).consumers() > 0);

    for (int sent = 1; sent <= 10; sent++) {
      int expected = sent;
      get(send(backend, "" + sent));
      await().until(() -> one.deliveries.size() + other.deliveries.size() == expected);
    }

    assertThat(one.deliveries).hasSize(5);
    assertThat(Stream.concat(one.ack(5).stream(), other.ack(5).stream())).doesNotHaveDuplicates();
  }

  @Test
  void aBusyConsumerLeavesTheBacklogToItsCompetitor() {
    var backend = open();
    var busy = new Reader(backend, queue, 1);
    get(send(backend, "slow"));
    claimed(busy.next());
    var free = new Reader(backend, queue, 1);

    sendAll(backend, "a", "b", "c", "d");

    assertThat(free.ack(4)).containsExactly("a", "b", "c", "d");
    assertThat(busy.deliveries).isEmpty();
  }

  @Test
  void aClosedSubscriptionsMessagesGoToItsCompetitor() {
    var backend = open();
    var leaving = new Reader(backend, queue, 1);
    get(send(backend, "a"));
    Delivery held = leaving.next();
    var staying = new Reader(backend, queue, 1);

    leaving.subscription.close();

    assertThat(staying.ack()).isEqualTo("a");
    assertThat(held.claim(() -> {})).isFalse();
    await().until(() -> stats(backend, queue).consumers() == 1);
  }

  @Test
  void aHighPriorityOvertakesABacklogAndEachPriorityKeepsItsOrder() {
    var backend = open();
    var high = OutgoingMetadata.builder().withPriority(9).build();
    sendAll(backend, "low 1", "low 2", "low 3", "low 4");
    get(send(backend, "high 1", high));
    get(send(backend, "high 2", high));

    assertThat(new Reader(backend, queue).ack(6))
        .containsSubsequence("high 1", "high 2", "low 3")
        .containsSubsequence("low 1", "low 2", "low 3", "low 4");
  }

  @Test
  void aGroupHasOneMessageInFlightWhileOtherGroupsGoOn() {
    var backend = openWith(Feature.GROUPS);
    get(send(backend, "first", inGroup("one")));
    get(send(backend, "second", inGroup("one")));
    get(send(backend, "other", inGroup("two")));
    var reader = new Reader(backend, queue);
    Delivery first = claimed(reader.next());

    assertThat(body(first)).isEqualTo("first");
    assertThat(reader.ack()).isEqualTo("other");
    assertGetsNothing(reader);
    first.settle(Outcome.ACK);
    assertThat(reader.ack()).isEqualTo("second");
  }

  @Test
  void aGroupWaitsForItsRetryAndGoesOnAfterADeadLetter() {
    policies.put(queue, attempts(2, Duration.ofMillis(100)));
    var backend = openWith(Feature.GROUPS);
    get(send(backend, "failing", inGroup("one")));
    get(send(backend, "next", inGroup("one")));
    var reader = new Reader(backend, queue);

    assertThat(List.of(reader.next(FAILED), reader.next(FAILED), reader.next(Outcome.ACK)))
        .extracting(BackendDriver::body)
        .containsExactly("failing", "failing", "next");
  }

  @Test
  void aPauseStopsDeliveriesButNotSendsAndOutlastsAStop() {
    var backend = openWith(Feature.PAUSE);
    get(send(backend, "before"));
    setPaused(backend, true);
    get(send(backend, "during"));
    assertGetsNothing(new Reader(backend, queue));
    backend.close();

    var reopened = open();
    var reader = new Reader(reopened, queue);
    assertThat(stats(reopened, queue).paused()).isTrue();
    assertGetsNothing(reader);
    setPaused(reopened, false);
    assertThat(reader.ack(2)).containsExactly("before", "during");
  }

  @Test
  void aPauseTakesBackADeliveryThatIsNotYetClaimed() {
    var backend = openWith(Feature.PAUSE);
    get(send(backend, "reserved"));
    var reader = new Reader(backend, queue);
    Delivery reserved = reader.next();

    setPaused(backend, true);

    assertThat(reserved.claim(() -> {})).isFalse();
    setPaused(backend, false);
    assertThat(reader.next(Outcome.ACK).attempt()).isEqualTo(1);
  }

  @Test
  void aRateLimitSpreadsDeliveriesOverItsPeriod() {
    var tenASecond = new QueuePolicy.RateLimit(10, Duration.ofSeconds(1));
    policies.put(
        queue,
        new QueuePolicy(
            RetryPolicy.DEFAULT, AN_HOUR, null, null, null, QueuePolicy.UNLIMITED, tenASecond));
    var backend = openWith(Feature.RATE_LIMIT);
    sendAll(backend, "a", "b", "c", "d", "e", "f");
    Instant start = Instant.now();

    assertThat(new Reader(backend, queue).ack(6)).containsExactly("a", "b", "c", "d", "e", "f");
    assertThat(Duration.between(start, Instant.now())).isGreaterThan(Duration.ofMillis(400));
  }

  private static OutgoingMetadata inGroup(String group) {
    return OutgoingMetadata.builder().withGroup(group).build();
  }
}
