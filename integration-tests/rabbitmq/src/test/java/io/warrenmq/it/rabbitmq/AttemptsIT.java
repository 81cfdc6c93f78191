package io.warrenmq.it.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import io.warrenmq.MessageState;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.runtime.backend.Administration;
import io.warrenmq.runtime.backend.Binding;
import io.warrenmq.runtime.backend.DeathReason;
import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.Destination;
import io.warrenmq.runtime.backend.Envelope;
import io.warrenmq.runtime.backend.ExchangeType;
import io.warrenmq.runtime.backend.FailureText;
import io.warrenmq.runtime.backend.MessageId;
import io.warrenmq.runtime.backend.Outcome;
import io.warrenmq.runtime.backend.QueuePolicy;
import io.warrenmq.runtime.backend.RetryPolicy;
import io.warrenmq.runtime.backend.Topology;
import io.warrenmq.runtime.backend.WhenFull;
import io.warrenmq.runtime.rabbitmq.RabbitBackend;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class AttemptsIT extends BackendFixture {
  private static final Outcome REJECTED = new Outcome.DeadLetter(DeathReason.REJECTED, "no");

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
  void inASharedDeadLetterQueueEachQueueTouchesOnlyItsOwn() {
    String other = queue + "-other";
    String shared = queue + "-graveyard";
    var policy = policy(PATIENCE, Destination.queue(shared), null, QueuePolicy.UNLIMITED);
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
    assertThat(stats(backend, queue).dead()).isEqualTo(-1);
    assertThat(new Reader(backend, shared).ack()).isEqualTo("other's");
  }

  @Test
  void aDeadLetterExchangeRoutesAndFallsBackToTheQueuesOwn() {
    String audit = queue + "-audit";
    policies.put(
        queue, policy(PATIENCE, Destination.exchange(exchange), null, QueuePolicy.UNLIMITED));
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
  void aLapsedLeaseSpendsAnAttemptAndAnExtendedOneDoesNot() {
    policies.put(queue, policy(Duration.ofMillis(300), null, null, QueuePolicy.UNLIMITED));
    var backend = open();
    var reader = new Reader(backend, queue);
    get(send(backend, "slow"));
    AtomicInteger lapses = new AtomicInteger();

    Delivery first = reader.next();
    first.claim(lapses::incrementAndGet);
    Delivery second = reader.next();
    second.claim(lapses::incrementAndGet);

    assertThat(second.extendLease(PATIENCE)).isTrue();
    assertThat(first.settle(Outcome.ACK)).isFalse();
    assertThat(second.attempt()).isEqualTo(2);
    await().during(Duration.ofMillis(600)).until(() -> lapses.get() == 1);
    assertThat(second.settle(Outcome.ACK)).isTrue();
  }

  @Test
  void gracefulStopsSpendNoAttemptHoweverManyThereAre() {
    policies.put(queue, attempts(1, Duration.ZERO));
    var first = open();
    get(send(first, "a"));
    get(send(first, "b"));

    for (int stop = 0; stop < 5; stop++) {
      var backend = open();
      assertThat(new Reader(backend, queue).next().claim(() -> {})).isTrue();
      get(backend.stopDeliveries());
      backend.close();
    }

    var reader = new Reader(first, queue);
    var deliveries = List.of(reader.next(Outcome.ACK), reader.next(Outcome.ACK));
    assertThat(deliveries).extracting(BackendFixture::body).containsExactlyInAnyOrder("a", "b");
    assertThat(deliveries).extracting(Delivery::attempt).containsOnly(1);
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
  void aStrangersMessageKeepsItsPropertiesAndOneIdThroughARetryToItsDeath() throws Exception {
    var reader = new Reader(open(), queue);
    Map<String, Object> damaged =
        Map.of(
            "x-warren-attempts",
            "many",
            "x-warren-due-micros",
            Long.MAX_VALUE,
            "x-warren-ttl-micros",
            -1,
            "x-warren-id",
            List.of(),
            "x-warren-types",
            7,
            "x-delivery-count",
            99,
            "CC",
            List.of("nowhere"),
            "own",
            "kept");
    try (Connection other = cluster.connect()) {
      Channel channel = other.createChannel();
      var properties =
          new BasicProperties.Builder().messageId("theirs").replyTo("back").userId("guest");
      channel.basicPublish("", queue, properties.headers(damaged).build(), "odd".getBytes(UTF_8));

      Delivery first = reader.next(new Outcome.Retry("once", Duration.ofMillis(1)));
      Delivery second = reader.next(REJECTED);

      assertThat(second.id()).isEqualTo(first.id());
      assertThat(second.attempt()).isEqualTo(2);
      assertThat(second.envelope().metadata().getHeaders()).isEqualTo(Map.of("own", "kept"));
      var dead =
          await().until(() -> channel.basicGet(queue + ".dead", true), Objects::nonNull).getProps();
      assertThat(dead.getMessageId()).isEqualTo("theirs");
      assertThat(dead.getReplyTo()).isEqualTo("back");
      assertThat(dead.getHeaders().get("x-warren-death-reason")).hasToString("rejected");
    }
  }

  @Test
  void headersThatCannotBeParsedOrCopiedStopNothing() throws Exception {
    var backend = open();
    var reader = new Reader(backend, queue);
    Map<String, Object> deep = Map.of("bottom", 1);
    for (int depth = 0; depth < 40; depth++) {
      deep = Map.of("deeper", deep);
    }
    try (Connection other = cluster.connect()) {
      Channel channel = other.createChannel();
      for (var headers : List.of(deep, Map.<String, Object>of("huge", new byte[130_900]))) {
        channel.basicPublish(
            "", queue, new BasicProperties.Builder().headers(headers).build(), new byte[1]);
      }
      channel.basicPublish("", queue, null, "bare".getBytes(UTF_8));

      reader.next(new Outcome.Retry("long".repeat(100), null));

      assertThat(reader.ack()).isEqualTo("bare");
      await().until(() -> stats(backend, queue).dead() == 2);
      get(send(backend, "next"));
      assertThat(reader.ack()).isEqualTo("next");
    }
  }

  @Test
  void aFullDeadLetterQueueHoldsUpNoStopAndLosesNothing() throws Exception {
    try (Connection other = cluster.connect()) {
      Map<String, Object> noRoom = Map.of("x-max-length", 0, "x-overflow", "reject-publish");
      other.createChannel().queueDeclare(queue + ".dead", true, false, false, noRoom);
    }
    var backend = RabbitBackend.open(settings(cluster.uris(), PATIENCE));
    get(backend.declare(queues(queue)));
    get(send(backend, "kept"));
    new Reader(backend, queue).next(REJECTED);

    get(CompletableFuture.runAsync(backend::close));

    assertThat(new Reader(open(), queue).ack()).isEqualTo("kept");
  }

  @Test
  void aMessageThatCannotBeMovedComesBackAfterAPause() throws Exception {
    var backend = open();
    get(send(backend, "stuck"));
    try (Connection other = cluster.connect()) {
      Channel channel = other.createChannel();
      channel.queueDelete(queue + ".dead");
      channel.queueDeclare(queue + ".dead", false, true, true, null);
      var reader = new Reader(open(queues()), queue);
      Instant start = Instant.now();

      reader.next(REJECTED);

      assertThat(reader.ack()).isEqualTo("stuck");
      assertThat(Duration.between(start, Instant.now())).isGreaterThan(Duration.ofSeconds(1));
    }
  }

  @Test
  void aDeadLetterThatItsExchangeRoutesBackToItsQueueEndsInTheDeadLetterQueue() {
    policies.put(
        queue,
        new QueuePolicy(
            RetryPolicy.DEFAULT,
            PATIENCE,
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
  void aLongFailureIsCutAsOnTheEmbeddedBroker() {
    var backend = open();
    var reader = new Reader(backend, queue);
    String failure = "long ".repeat(1000) + "; caused by the root";
    get(send(backend, "bad"));

    reader.next(new Outcome.Retry(failure, Duration.ZERO));

    assertThat(reader.next().lastFailure()).contains(FailureText.cut(failure));
  }

  @Test
  void aFloodOfDeadLettersIsLoggedInAFewLinesThatAddUp() throws Exception {
    var backend = open();
    Stream.generate(() -> send(backend, "no order"))
        .limit(5000)
        .toList()
        .forEach(BackendFixture::get);

    try (var instance = Instance.on(cluster.uris(), queue).ready()) {
      await().until(() -> stats(backend, queue).dead() == 5000);
      instance.stop();

      long named = instance.log().lines().filter(it -> it.contains("is dead-lettered to")).count();
      long counted =
          Pattern.compile("(\\d+) more messages were dead-lettered")
              .matcher(instance.log())
              .results()
              .mapToLong(it -> Long.parseLong(it.group(1)))
              .sum();
      assertThat(instance.log().lines().count()).isLessThan(500);
      assertThat(named + counted).isEqualTo(5000);
    }
  }
}
