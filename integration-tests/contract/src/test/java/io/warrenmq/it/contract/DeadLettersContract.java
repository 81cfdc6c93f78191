package io.warrenmq.it.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.warrenmq.MessageState;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.runtime.backend.Administration;
import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.WhenFull;
import io.warrenmq.runtime.backend.model.Binding;
import io.warrenmq.runtime.backend.model.DeathReason;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.backend.model.ExchangeType;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.backend.model.Outcome;
import io.warrenmq.runtime.backend.model.Topology;
import io.warrenmq.runtime.backend.policy.QueuePolicy;
import io.warrenmq.runtime.backend.policy.RetryPolicy;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Where a dead letter goes, and how it comes back. */
abstract class DeadLettersContract extends ContractTopic {
  DeadLettersContract(BackendContract contract) {
    super(contract);
  }

  @Test
  void aRejectedMessageDiesAtOnceWithItsIdBodyAndHeaders() {
    var backend = open();
    MessageId id =
        get(send(backend, "bad", OutgoingMetadata.builder().withHeader("order", 7L).build()));

    new Reader(backend, queue).next(REJECTED);

    Delivery dead = new Reader(backend, queue + ".dead").next();
    assertThat(dead.id()).isEqualTo(id);
    assertThat(body(dead)).isEqualTo("bad");
    assertThat(dead.envelope().metadata().getHeaders()).containsEntry("order", 7L);
    assertThat(dead.attempt()).isEqualTo(1);
    assertThat(dead.lastFailure()).contains("no");
  }

  @Test
  void aDeadLetterRecordsTheReasonThatItsConsumerGave() {
    var backend = open();
    get(send(backend, "garbled"));

    new Reader(backend, queue).next(new Outcome.DeadLetter(DeathReason.UNREADABLE, "not JSON"));

    assertThat(deathReason(backend)).isEqualTo("unreadable");
  }

  @Test
  void inASharedDeadLetterQueueEachQueueTouchesOnlyItsOwn() {
    String other = queue + "-other";
    String shared = queue + "-graveyard";
    var policy = policy(MAX_WAIT, Destination.queue(shared), null, QueuePolicy.UNLIMITED);
    policies.putAll(Map.of(queue, policy, other, policy));
    var backend = open(queues(queue, other));
    var reader = new Reader(backend, queue);
    get(
        send(
            backend.sender(Destination.queue(other), WhenFull.FAIL),
            "other's",
            Envelope.NO_METADATA));
    new Reader(backend, other).next(REJECTED);
    get(send(backend, "purged"));
    MessageId id = get(send(backend, "redriven"));
    reader.next(REJECTED);
    reader.next(REJECTED);
    await().until(() -> stats(backend, shared).ready() == 3);
    Administration administration = backend.administration();

    assertThat(get(administration.redrive(Destination.queue(queue), id.toString()))).isEqualTo(1);
    await().until(() -> stats(backend, shared).ready() == 2);
    assertThat(get(administration.purge(Destination.queue(queue), MessageState.DEAD))).isEqualTo(1);

    assertThat(reader.ack()).isEqualTo("redriven");
    assertThat(new Reader(backend, shared).ack()).isEqualTo("other's");
  }

  @Test
  void aDeadLetterExchangeRoutesAndFallsBackToTheQueuesOwn() {
    String audit = queue + "-audit";
    policies.put(
        queue, policy(MAX_WAIT, Destination.exchange(exchange), null, QueuePolicy.UNLIMITED));
    var backend =
        open(
            new Topology(
                Set.of(queue, audit),
                Map.of(exchange, ExchangeType.DIRECT),
                Set.of(Binding.of(exchange, audit, "a"))));
    var reader = new Reader(backend, queue);
    get(send(backend, "routed", OutgoingMetadata.builder().withRoutingKey("a").build()));
    get(send(backend, "unroutable"));

    reader.next(REJECTED);
    reader.next(REJECTED);

    assertThat(new Reader(backend, audit).ack()).isEqualTo("routed");
    assertThat(new Reader(backend, queue + ".dead").ack()).isEqualTo("unroutable");
  }

  @Test
  void aDeadLetterThatItsExchangeRoutesBackToItsQueueEndsInTheDeadLetterQueue() {
    policies.put(
        queue,
        new QueuePolicy(
            RetryPolicy.DEFAULT,
            MAX_WAIT,
            Destination.exchange(exchange),
            "order.failed",
            null,
            QueuePolicy.UNLIMITED,
            null));
    var backend = open(bound(ExchangeType.TOPIC, Binding.of(exchange, queue, "order.*")));
    var reader = new Reader(backend, queue);
    get(publish(backend, "bad", OutgoingMetadata.builder().withRoutingKey("order.new")));

    reader.next(REJECTED);

    await().until(() -> stats(backend, queue).dead() == 1 || !reader.deliveries.isEmpty());
    assertThat(reader.deliveries).isEmpty();
    assertThat(get(backend.administration().redrive(Destination.queue(queue), 1))).isEqualTo(1);
    assertThat(reader.ack()).isEqualTo("bad");
  }

  @Test
  void aDeadLetterRoutingKeyReplacesTheMessagesOwn() {
    String audit = queue + "-audit";
    policies.put(
        queue,
        new QueuePolicy(
            RetryPolicy.DEFAULT,
            AN_HOUR,
            Destination.exchange(exchange),
            "failed",
            null,
            QueuePolicy.UNLIMITED,
            null));
    var backend = open(bound(ExchangeType.DIRECT, Binding.of(exchange, audit, "failed")));
    get(send(backend, "bad", OutgoingMetadata.builder().withRoutingKey("own").build()));

    new Reader(backend, queue).next(REJECTED);

    assertThat(new Reader(backend, audit).ack()).isEqualTo("bad");
  }

  @Test
  void aRedriveMovesTheOldestUpToItsLimitAndAnUnknownIdMovesNone() {
    var backend = open();
    var reader = new Reader(backend, queue);
    sendAll(backend, "a", "b", "c");
    for (int dead = 1; dead <= 3; dead++) {
      int expected = dead;
      reader.next(REJECTED);
      await().until(() -> stats(backend, queue).dead() == expected);
    }

    assertThat(get(backend.administration().redrive(destination, 2))).isEqualTo(2);
    assertThat(get(backend.administration().redrive(destination, "1_1"))).isZero();

    assertThat(reader.ack(2)).containsExactly("a", "b");
    assertThat(new Reader(backend, queue + ".dead").ack()).isEqualTo("c");
  }
}
