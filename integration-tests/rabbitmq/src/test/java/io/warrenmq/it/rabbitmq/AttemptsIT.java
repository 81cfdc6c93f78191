package io.warrenmq.it.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Outcome;
import io.warrenmq.runtime.backend.policy.QueuePolicy;
import io.warrenmq.runtime.rabbitmq.RabbitBackend;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class AttemptsIT extends BackendFixture {

  @Test
  void theDeadLettersInASharedQueueAreNotCounted() {
    policies.put(
        queue, policy(MAX_WAIT, Destination.queue(queue + "-shared"), null, QueuePolicy.UNLIMITED));
    var backend = open();

    assertThat(stats(backend, queue).dead()).isEqualTo(-1);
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
    var backend = RabbitBackend.open(settings(cluster.uris(), MAX_WAIT));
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
