package io.warrenmq.runtime.broker;

import static org.assertj.core.api.Assertions.assertThat;

import io.warrenmq.MessageState;
import io.warrenmq.MessageView;
import io.warrenmq.runtime.backend.DeathReason;
import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.Destination;
import io.warrenmq.runtime.backend.MessageId;
import io.warrenmq.runtime.backend.Outcome;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The broker with its own threads, on real files. */
@Timeout(120)
class BrokerOnDiskTest {
  @TempDir Path directory;

  private Broker open() {
    return Broker.open(directory.resolve("store"), BrokerSettings.defaults());
  }

  @Test
  void aBacklogLargerThanTheCacheComesBackInOrderAfterARestart() throws Exception {
    String padding = "x".repeat(1000);
    int count = 40_000;
    try (Broker broker = open()) {
      IntStream.range(0, count)
          .mapToObj(i -> Client.send(broker, "q", i + padding))
          .toList()
          .forEach(CompletableFuture::join);
    }
    try (Broker broker = open()) {
      BlockingQueue<Delivery> deliveries = new LinkedBlockingQueue<>();
      broker.subscribe("q", 256, deliveries::add).request(Long.MAX_VALUE);
      for (int i = 0; i < count; i++) {
        Delivery delivery = deliveries.take();
        assertThat(delivery.claim(() -> {})).isTrue();
        assertThat(Client.text(delivery)).isEqualTo(i + padding);
        delivery.settle(Outcome.ACK);
      }
    }
    try (Broker broker = open()) {
      assertThat(broker.administration().stats(Destination.queue("q")).join().ready()).isZero();
    }
  }

  @Test
  void aRetryComesAgainWithItsFailureAndThenDies() throws Exception {
    try (Broker broker = open()) {
      BlockingQueue<Delivery> deliveries = new LinkedBlockingQueue<>();
      broker.subscribe("q", 1, deliveries::add).request(Long.MAX_VALUE);
      MessageId id = Client.send(broker, "q", "a").join();
      deliveries.take().settle(new Outcome.Retry("first", Duration.ofMillis(5)));
      Delivery second = deliveries.take();
      assertThat(second.id()).isEqualTo(id);
      assertThat(second.attempt()).isEqualTo(2);
      assertThat(second.lastFailure()).contains("first");
      second.settle(new Outcome.DeadLetter(DeathReason.REJECTED, "second"));
      List<MessageView> dead =
          broker.administration().browse(Destination.queue("q"), MessageState.DEAD).next().join();
      assertThat(dead)
          .singleElement()
          .satisfies(view -> assertThat(view.lastFailure()).contains("second"));
    }
  }
}
