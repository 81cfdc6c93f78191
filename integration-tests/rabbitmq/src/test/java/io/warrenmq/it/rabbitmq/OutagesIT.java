package io.warrenmq.it.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Connection;
import io.warrenmq.BrokerFullException;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.runtime.backend.WhenFull;
import io.warrenmq.runtime.backend.model.Binding;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.backend.model.ExchangeType;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.rabbitmq.RabbitBackend;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class OutagesIT extends BackendFixture {
  private RabbitBackend openWithShortTimeout() {
    open().close(); // The first declarations take their time.
    return open(settings(cluster.uris(), Duration.ofSeconds(3)), queues(queue));
  }

  @Test
  void afterARestartOfTheServerSendingAndConsumingResumeWithThePrefetchKept() {
    var backend = openWithShortTimeout();
    var reader = new Reader(backend, queue, 2);
    await()
        .during(Cluster.UNTIL_A_QUEUE_IS_SAVED)
        .until(() -> stats(backend, queue).consumers() == 1);
    get(send(backend, "delayed", delay(1500)));
    assertThat(backend.unreadyReason()).isEmpty();

    cluster.kill(1);
    CompletableFuture<MessageId> waiting;
    try {
      await().until(() -> backend.unreadyReason().isPresent());
      waiting =
          send(
              backend.sender(Destination.queue(queue), WhenFull.WAIT),
              "patient",
              Envelope.NO_METADATA);
      var counts = backend.administration().stats(Destination.queue(queue));
      assertFails(send(backend, "refused"))
          .hasMessageContainingAll("3000 ms", "no connection to RabbitMQ");
      assertFails(counts).hasMessageContaining("no connection to RabbitMQ");
    } finally {
      cluster.revive(1);
    }

    await().until(() -> backend.unreadyReason().isEmpty());
    get(waiting);
    assertThat(reader.ack(2)).containsExactlyInAnyOrder("delayed", "patient");
    IntStream.range(0, 5).forEach(i -> get(send(backend, "more")));
    await()
        .during(Duration.ofMillis(200))
        .until(() -> reader.deliveries.size() == 2 && stats(backend, queue).ready() == 3);
  }

  @Test
  void whileRabbitMqBlocksPublishersSendsFailAndConsumersDrain() {
    var backend = openWithShortTimeout();
    get(send(backend, "a"));
    get(send(backend, "b"));

    cluster.ctl("set_vm_memory_high_watermark 0.00001");
    try {
      // Enough to fill the socket, so that the writing thread is stuck.
      var sends = Stream.generate(() -> send(backend, "x".repeat(1 << 20))).limit(25).toList();
      assertFails(sends.get(24))
          .isInstanceOf(BrokerFullException.class)
          .hasMessageContaining("memory");
      assertThat(backend.unreadyReason()).get().asString().contains("blocks publishers");
      assertThat(new Reader(backend, queue, 1).ack(2)).containsExactly("a", "b");
    } finally {
      cluster.ctl("set_vm_memory_high_watermark 0.6");
    }

    await().until(() -> backend.unreadyReason().isEmpty());
    get(send(backend, "c"));
  }

  @Test
  void aConsumerWhoseQueueIsDeletedMakesItAgainWithItsBindings() throws Exception {
    var backend = open(bound(ExchangeType.DIRECT, Binding.of(exchange, queue, "")));
    var reader = new Reader(backend, queue);
    await().until(() -> stats(backend, queue).consumers() == 1);

    try (Connection other = cluster.connect()) {
      other.createChannel().queueDelete(queue);
    }

    await().ignoreExceptions().until(() -> stats(backend, queue).consumers() == 1);
    get(publish(backend, "again", OutgoingMetadata.builder()));
    assertThat(reader.ack()).isEqualTo("again");
  }
}
