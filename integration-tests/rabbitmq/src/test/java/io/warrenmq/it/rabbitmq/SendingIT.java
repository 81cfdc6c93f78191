package io.warrenmq.it.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.QueueFullException;
import io.warrenmq.UnknownExchangeException;
import io.warrenmq.UnroutableException;
import io.warrenmq.runtime.backend.Binding;
import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.Destination;
import io.warrenmq.runtime.backend.Envelope;
import io.warrenmq.runtime.backend.ExchangeType;
import io.warrenmq.runtime.backend.MessageId;
import io.warrenmq.runtime.backend.Outcome;
import io.warrenmq.runtime.backend.WhenFull;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SendingIT extends BackendFixture {
  @Test
  void aMessageArrivesWithItsIdAndMetadata() {
    var backend = open();
    var metadata =
        OutgoingMetadata.builder()
            .withRoutingKey("größe")
            .withCorrelationId("c")
            .withPriority(3)
            .withTtl(Duration.ofHours(1))
            .withHeader("at", Instant.parse("2030-01-01T00:00:00.5Z"))
            .build();

    MessageId id = get(send(backend, "one", metadata));

    Delivery delivery = new Reader(backend, queue).next();
    assertThat(delivery.id()).isEqualTo(id);
    assertThat(delivery.attempt()).isEqualTo(1);
    assertThat(delivery.envelope().metadata().getHeaders()).isEqualTo(metadata.getHeaders());
    assertThat(delivery.envelope().routingKey()).isEqualTo("größe");
    assertThat(delivery.envelope().contentType()).isEqualTo("text/plain");
    assertThat(delivery.envelope().metadata().getTtl()).contains(Duration.ofHours(1));
    assertThat(delivery.envelope().metadata().getCorrelationId()).contains("c");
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
  void aTopicRoutesByPatternAndRefusesWhatNoBindingMatches() {
    var backend = open(bound(ExchangeType.TOPIC, Binding.of(exchange, queue, "order.*")));

    var unroutable =
        publish(backend, "lost", OutgoingMetadata.builder().withRoutingKey("user.new"));
    get(publish(backend, "found", OutgoingMetadata.builder().withRoutingKey("order.new")));

    assertFails(unroutable)
        .isInstanceOf(UnroutableException.class)
        .hasMessageContaining("user.new");
    assertThat(new Reader(backend, queue).next().envelope().routingKey()).isEqualTo("order.new");
  }

  @Test
  void aHeadersExchangeComparesAsTextAndTheHandlerGetsTheType() {
    var binding = new Binding(exchange, queue, "", Map.of("size", "5", "x-kind", "a"), false);
    var backend = open(bound(ExchangeType.HEADERS, binding));

    get(
        publish(
            backend,
            "",
            OutgoingMetadata.builder().withHeader("size", 5).withHeader("x-kind", "a")));

    assertFails(publish(backend, "", OutgoingMetadata.builder().withHeader("size", 5)))
        .isInstanceOf(UnroutableException.class);
    assertThat(new Reader(backend, queue).next().envelope().metadata().getHeaders())
        .isEqualTo(Map.of("size", 5, "x-kind", "a"));
  }

  @Test
  void everyInstanceHearsABroadcastOnItsTemporaryQueueAndLeavesNoneBehind() {
    var backends = Stream.generate(() -> open(bound(ExchangeType.FANOUT))).limit(3).toList();
    get(publish(backends.get(0), "unheard", OutgoingMetadata.builder()));
    backends.forEach(b -> get(b.declareTemporary(queue, List.of(Binding.of(exchange, queue, "")))));

    get(publish(backends.get(0), "news", OutgoingMetadata.builder()));

    for (var backend : backends) {
      var reader = new Reader(backend, queue);
      reader.next(new Outcome.Retry("once", Duration.ofMillis(50)));
      assertThat(reader.ack()).isEqualTo("news");
    }
    get(backends.get(0).administration().delete(queue));
    backends.get(1).close();
    await()
        .until(
            () ->
                cluster
                        .ctl("list_queues name")
                        .lines()
                        .filter(name -> name.contains("temporary"))
                        .count()
                    == 1);
  }

  @Test
  void aFullQueueRefusesASendAndKeepsAPatientOneWaiting() {
    policies.put(queue, policy(PATIENCE, null, null, 2));
    var backend = open();
    await()
        .until(
            () ->
                send(backend, "filler").handle((id, e) -> e instanceof QueueFullException).join());
    long fillers = stats(backend, queue).ready();

    var patient =
        send(
            backend.sender(Destination.queue(queue), WhenFull.WAIT),
            "patient",
            Envelope.NO_METADATA);
    await().during(Duration.ofMillis(300)).until(() -> !patient.isDone());

    assertThat(new Reader(backend, queue).ack((int) fillers + 1)).endsWith("patient");
    get(patient);
  }

  @Test
  void aSendMakesAQueueThatIsMissingOrWasDeleted() throws Exception {
    var backend = open(queues());
    get(send(backend, "first"));
    try (Connection other = cluster.connect()) {
      other.createChannel().queueDelete(queue);
    }

    get(send(backend, "second"));

    assertThat(new Reader(backend, queue).ack()).isEqualTo("second");
  }

  @Test
  void aSendToADeletedExchangeFailsAloneAmongItsNeighbours() throws Exception {
    var backend = open();
    try (Connection other = cluster.connect()) {
      Channel channel = other.createChannel();
      channel.exchangeDeclare(exchange, "fanout");
      channel.queueBind(queue, exchange, "");
      get(publish(backend, "known", OutgoingMetadata.builder()));
      channel.exchangeDelete(exchange);
    }

    var before = send(backend, "before");
    var doomed = publish(backend, "doomed", OutgoingMetadata.builder());
    var after = send(backend, "after");

    assertFails(doomed).isInstanceOf(UnknownExchangeException.class);
    assertThat(get(before)).isNotEqualTo(get(after));
  }
}
