package io.warrenmq.it.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;

import io.warrenmq.OutgoingMetadata;
import io.warrenmq.runtime.backend.model.Binding;
import io.warrenmq.runtime.backend.model.ExchangeType;
import io.warrenmq.runtime.backend.model.Topology;
import io.warrenmq.runtime.backend.policy.QueuePolicy;
import io.warrenmq.runtime.rabbitmq.RabbitBackend;
import io.warrenmq.runtime.rabbitmq.connection.NodeUri;
import io.warrenmq.runtime.rabbitmq.connection.RabbitSettings;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RenamedHandlersIT extends BackendFixture {
  private static final Duration TIMEOUT = Duration.ofSeconds(2);

  /** Longer than a queue must be unread, and than the scans that find it so. */
  private static final Duration GRACE = TIMEOUT.multipliedBy(5);

  private RabbitBackend start(String application, String stem, String handler) {
    return startAs(application + exchange, stem, handler);
  }

  private RabbitBackend startAs(String application, String stem, String handler) {
    String name = queueOf(stem, handler);
    return open(
        new RabbitSettings(
            NodeUri.parse(cluster.uris()),
            null,
            TIMEOUT,
            application,
            it -> QueuePolicy.DEFAULT,
            1 << 20,
            32 << 20),
        new Topology(
            Set.of(name),
            Map.of(exchange, ExchangeType.FANOUT),
            Set.of(Binding.of(exchange, name, "")),
            Map.of(name, queue + stem)));
  }

  private String queueOf(String stem, String handler) {
    return queue + stem + ".Shop." + handler;
  }

  private void runOnce(String application, String stem, String handler) {
    var backend = start(application, stem, handler);
    stats(backend, queueOf(stem, handler));
    backend.close();
  }

  private List<String> boundQueues() {
    return cluster
        .ctl("list_bindings source_name destination_name")
        .lines()
        .filter(it -> it.startsWith(exchange))
        .map(it -> it.substring(exchange.length()).strip())
        .toList();
  }

  @Test
  void theOldQueueIsUnboundOnceTheOldVersionHasGoneAndNoOtherQueueIs() {
    open().close(); // The first declarations take their time.
    runOnce("billing", "", "bill");
    runOnce("shop", "-tenant", "ship");
    var oldVersion = start("shop", "", "ship");
    var oldHandler = new Reader(oldVersion, queueOf("", "ship"));
    await().until(() -> stats(oldVersion, queueOf("", "ship")).consumers() == 1);
    var newVersion = start("shop", "", "dispatch");

    await().during(GRACE).until(oldHandler.deliveries::isEmpty);
    get(publish(newVersion, "during the update", OutgoingMetadata.builder()));
    assertThat(body(oldHandler.next())).isEqualTo("during the update");
    oldVersion.close();
    await().until(() -> !boundQueues().contains(queueOf("", "ship")));
    get(publish(newVersion, "after the update", OutgoingMetadata.builder()));

    assertThat(stats(newVersion, queueOf("", "ship")).ready()).isEqualTo(1);
    assertThat(Stream.of(queueOf("", "dispatch"), queueOf("", "bill"), queueOf("-tenant", "ship")))
        .allSatisfy(name -> assertThat(stats(newVersion, name).ready()).isEqualTo(2));
  }

  @Test
  void aPackagedApplicationUnbindsTheQueueOfTheHandlerThatItUsedToHave() {
    open().close();
    var before = startAs("quarkus-warren-integration-tests-rabbitmq", "", "ship");
    stats(before, queueOf("", "ship"));
    before.close();

    try (var instance =
        Instance.on(
                cluster.uris(),
                queue,
                ".rabbitmq.timeout=2s",
                "mp.messaging.outgoing.orders.queue.name=",
                "mp.messaging.incoming.orders.broadcast=true",
                "mp.messaging.incoming.orders.exchange.name=" + exchange,
                "mp.messaging.incoming.orders.exchange.type=fanout")
            .ready()) {
      await()
          .until(
              () ->
                  instance.log().contains("Removed the binding of queue '" + queueOf("", "ship")));
      assertThat(boundQueues()).containsExactly(queueOf("", "handle"));
    }
  }
}
