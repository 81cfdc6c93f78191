package io.warrenmq.it.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.GetResponse;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.model.Outcome;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class VersionsIT extends BackendFixture {
  @Test
  void aServerOlderThanFourIsRefusedBeforeAnythingIsDeclared() {
    try (Cluster old = Cluster.ofVersion("3.13.7")) {
      assertThatThrownBy(() -> open(settings(old.uris(), MAX_WAIT), queues(queue)))
          .hasMessageContainingAll("3.13.7", "4.0 or later");
      assertThat(old.ctl("list_queues name")).isBlank();
    }
  }

  /** RabbitMQ 4.3 orders by priority strictly, and takes a message without one for a 4. */
  @Test
  void onFourThreeEveryPriorityIsAboveTheDefaultAndHandlersSeeTheOneThatWasSent() throws Exception {
    try (var proxy = new VersionProxy(cluster.port(), "4.3.0")) {
      var backend = open(settings(List.of(proxy.uri()), MAX_WAIT), queues(queue));
      for (int priority = 0; priority <= 9; priority++) {
        get(
            send(
                backend, "" + priority, OutgoingMetadata.builder().withPriority(priority).build()));
      }

      assertThat(prioritiesOnTheServer(10)).containsExactly(4, 5, 6, 7, 8, 9, 10, 11, 12, 13);
      var reader = new Reader(backend, queue);
      Stream.generate(() -> reader.next(new Outcome.Retry("once", Duration.ofSeconds(1))))
          .limit(10)
          .forEach(VersionsIT::assertPriorityIsBody);
      Stream.generate(() -> reader.next(Outcome.ACK))
          .limit(10)
          .forEach(VersionsIT::assertPriorityIsBody);
      backend.close();
    }
  }

  @Test
  void beforeFourThreeAPriorityIsSentAsItIs() throws Exception {
    get(send(open(), "2", OutgoingMetadata.builder().withPriority(2).build()));

    assertThat(prioritiesOnTheServer(1)).containsExactly(2);
  }

  private static void assertPriorityIsBody(Delivery delivery) {
    assertThat(delivery.envelope().metadata().getPriority()).hasToString(body(delivery));
    assertThat(delivery.envelope().metadata().getHeaders()).isEmpty();
  }

  /** In the order of the bodies. The messages stay in the queue. */
  private Collection<Integer> prioritiesOnTheServer(int count) throws Exception {
    Map<String, Integer> byBody = new TreeMap<>();
    try (Connection other = cluster.connect()) {
      Channel channel = other.createChannel();
      for (int i = 0; i < count; i++) {
        GetResponse message = channel.basicGet(queue, false);
        byBody.put(
            new String(message.getBody(), UTF_8),
            Objects.requireNonNullElse(message.getProps().getPriority(), 4));
      }
    }
    return byBody.values();
  }
}
