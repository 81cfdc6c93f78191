package io.warrenmq.it.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.GetResponse;
import io.warrenmq.Limits;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.Sender;
import io.warrenmq.runtime.backend.WhenFull;
import io.warrenmq.runtime.backend.model.Binding;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.backend.model.ExchangeType;
import io.warrenmq.runtime.backend.model.Outcome;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DelaysIT extends BackendFixture {

  @Test
  void aDelayEndsInItsQueueWhileNoInstanceRunsAndNotBefore() throws Exception {
    var backend = open();
    Instant due = Instant.now().plusMillis(750);
    get(send(backend, "later", OutgoingMetadata.builder().withDeliveryTime(due).build()));
    backend.close();

    try (Connection other = cluster.connect()) {
      Channel channel = other.createChannel();
      await().until(() -> channel.basicGet(queue, true) != null);
      assertThat(Instant.now()).isAfter(due);
    }
  }

  @Test
  void anExchangeRoutesWhenDueAndWhatNoBindingMatchesIsADeadLetter() {
    var backend = open(bound(ExchangeType.DIRECT, Binding.of(exchange, queue, "a")));
    var later = OutgoingMetadata.builder().withDelay(Duration.ofMillis(100));
    get(publish(backend, "routed", later.withRoutingKey("a")));
    get(publish(backend, "unroutable", later.withRoutingKey("b")));

    assertThat(new Reader(backend, queue).next(Outcome.ACK).envelope().routingKey()).isEqualTo("a");
    var origin = Destination.exchange(exchange);
    await().until(() -> get(backend.administration().stats(origin)).dead() == 1);

    backend.close();
    var second = open(bound(ExchangeType.DIRECT, Binding.of(exchange, queue, "b")));
    assertThat(get(second.administration().redrive(origin, 10))).isEqualTo(1);
    assertThat(new Reader(second, queue).ack()).isEqualTo("unroutable");
  }

  @Test
  void aMessageWhoseQueueOrExchangeHasGoneIsADeadLetter() throws Exception {
    String gone = queue + "-gone";
    var sender = open(queues());
    try (Connection other = cluster.connect()) {
      Channel channel = other.createChannel();
      channel.exchangeDeclare(exchange, "topic");
      get(
          send(
              sender.sender(Destination.queue(gone), WhenFull.FAIL),
              "first",
              Envelope.NO_METADATA));
      var later = OutgoingMetadata.builder().withDelay(Duration.ofSeconds(3));
      get(
          send(
              sender.sender(Destination.queue(gone), WhenFull.FAIL),
              "to the queue",
              later.build()));
      get(publish(sender, "to the exchange", later));
      channel.queueDelete(gone);
      channel.exchangeDelete(exchange);
    }

    assertThat(new Reader(sender, gone + ".dead").ack()).isEqualTo("to the queue");
    assertThat(new Reader(sender, exchange + ".dead").ack()).isEqualTo("to the exchange");
  }

  @Test
  void aFullQueueHoldsUpNoOtherDelayAndLosesNone() {
    String full = queue + "-full";
    policies.put(full, policy(MAX_WAIT, null, null, 20));
    var backend = open(queues(queue, full));
    Sender sender = backend.sender(Destination.queue(full), WhenFull.FAIL);
    await()
        .pollInterval(Duration.ofMillis(1))
        .until(
            () -> send(sender, "filler", Envelope.NO_METADATA).handle((id, e) -> e != null).join());
    long fillers = stats(backend, full).ready();
    IntStream.range(0, 40)
        .mapToObj(i -> send(sender, "due", delay(500)))
        .toList()
        .forEach(BackendFixture::get);

    get(send(backend, "free", delay(500)));

    assertThat(new Reader(backend, queue).ack()).isEqualTo("free");
    assertThat(new Reader(backend, full).ack((int) fillers + 40))
        .filteredOn("due"::equals)
        .hasSize(40);
  }

  @Test
  void aStrangersDelayHeaderIsHeededOrMakesADeadLetter() throws Exception {
    var backend = open();
    var reader = new Reader(backend, queue);
    Instant start = Instant.now();
    try (Connection other = cluster.connect()) {
      Channel channel = other.createChannel();
      for (Object delay : List.of("soon", Long.MAX_VALUE, 400)) {
        var properties = new BasicProperties.Builder().headers(Map.of("x-delay", delay)).build();
        channel.basicPublish("", queue, properties, delay.toString().getBytes(UTF_8));
      }

      Delivery delivery = reader.next(Outcome.ACK);

      assertThat(body(delivery)).isEqualTo("400");
      assertThat(Duration.between(start, Instant.now())).isGreaterThan(Duration.ofMillis(400));
      assertThat(delivery.attempt()).isEqualTo(1);
      assertThat(delivery.envelope().metadata().getHeaders()).containsEntry("x-delay", -400L);
      var dead = new Reader(backend, queue + ".dead");
      assertThat(dead.next().lastFailure()).get().asString().contains("number of milliseconds");
      assertThat(dead.next().lastFailure()).get().asString().contains("10 years");
    }
  }

  @Test
  void theLongestDelaysPassLevelsThatAddUpToThemAndEndInTheirQueue() throws Exception {
    var backend = open();
    try (Connection other = cluster.connect()) {
      Channel channel = other.createChannel();
      skipTheDelayQueues(channel);
      Duration everyLevelButTheTop = Duration.ofMillis((50L << 32) - 50);
      for (Duration delay : List.of(Limits.MAX_DELAY, everyLevelButTheTop)) {
        Instant start = Instant.now();
        get(send(backend, queue, OutgoingMetadata.ofDelay(delay)));
        Duration sending = Duration.between(start, Instant.now());

        GetResponse arrived = await().until(() -> channel.basicGet(queue, true), Objects::nonNull);

        assertThat(timeOnLevels(arrived)).isBetween(delay.minus(sending), delay.plusMillis(50));
      }
    }
  }

  /** A rejected message leaves a level as an expired one does. Other tests' messages stay. */
  private void skipTheDelayQueues(Channel channel) throws IOException {
    for (int level = 0; level <= 32; level++) {
      channel.basicConsume(
          "warren.delay." + (50L << level) + "ms",
          (consumer, message) -> {
            if (queue.equals(new String(message.getBody(), UTF_8))) {
              channel.basicReject(message.getEnvelope().getDeliveryTag(), false);
            }
          },
          consumer -> {});
    }
  }

  private static Duration timeOnLevels(GetResponse message) {
    return ((List<?>) message.getProps().getHeaders().get("x-death"))
        .stream()
            .map(death -> ((Map<?, ?>) death).get("queue").toString().replaceAll("\\D", ""))
            .map(millis -> Duration.ofMillis(Long.parseLong(millis)))
            .reduce(Duration.ZERO, Duration::plus);
  }
}
