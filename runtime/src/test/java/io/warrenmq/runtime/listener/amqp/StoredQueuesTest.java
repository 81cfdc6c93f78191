package io.warrenmq.runtime.listener.amqp;

import static org.assertj.core.api.Assertions.assertThat;

import io.warrenmq.runtime.embedded.BrokerSettings;
import io.warrenmq.runtime.embedded.EmbeddedBackend;
import io.warrenmq.runtime.embedded.records.QueueOptions;
import io.warrenmq.runtime.embedded.records.QueueOptions.Kept;
import io.warrenmq.runtime.listener.amqp.topology.QueueDeclareParser;
import io.warrenmq.runtime.listener.amqp.wire.Table;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StoredQueuesTest {
  private static final Map<String, Map<String, ?>> ARGUMENTS =
      Map.of(
          "quorum", Map.of("x-queue-type", "quorum"),
          "unlimited", Map.of("x-queue-type", "quorum", "x-delivery-limit", -1),
          "classic", Map.of());

  private static QueueOptions declared(String queue) {
    return QueueDeclareParser.read(queue, true, false, null, Table.of(ARGUMENTS.get(queue)));
  }

  @Test
  void aQuorumQueueThatWasStoredWithNoLimitGetsTheDefault(@TempDir Path directory) {
    try (EmbeddedBackend broker = EmbeddedBackend.open(directory, BrokerSettings.defaults())) {
      for (String queue : ARGUMENTS.keySet()) {
        QueueOptions now = declared(queue);
        QueueOptions old = now.with(now.handling().withMaxAttempts(Integer.MAX_VALUE), Kept.NONE);
        broker.listenerApi().declareQueue(queue, old).join();
      }
    }

    try (EmbeddedBackend broker = EmbeddedBackend.open(directory, BrokerSettings.defaults())) {
      new AmqpProtocol(broker, Optional.empty(), 1024).api.synced().join();
    }

    try (EmbeddedBackend broker = EmbeddedBackend.open(directory, BrokerSettings.defaults())) {
      assertThat(broker.listenerApi().queues().join())
          .map(
              it ->
                  it.stats().name()
                      + " "
                      + it.options().handling().maxAttempts()
                      + " "
                      + it.options().kept())
          .containsExactlyInAnyOrder(
              "quorum 21 EXHAUSTED", "unlimited 2147483647 NONE", "classic 2147483647 NONE");
    }
  }
}
