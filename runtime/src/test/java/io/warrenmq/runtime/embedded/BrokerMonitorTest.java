package io.warrenmq.runtime.embedded;

import static org.assertj.core.api.Assertions.assertThat;

import io.warrenmq.runtime.embedded.records.QueueOptions;
import io.warrenmq.runtime.embedded.records.QueueOptions.Lifetime;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BrokerMonitorTest {
  /** Clients make such queues under ever new names, and each name would be a tag. */
  @Test
  void aClientsQueueThatDoesNotLastIsLeftOutOfTheFigures(@TempDir Path directory) {
    Map<String, Lifetime> queues =
        Map.of(
            "lasting", Lifetime.DURABLE,
            "transient", new Lifetime(false, false, null),
            "auto-delete", new Lifetime(true, true, null),
            "expiring", new Lifetime(true, false, Duration.ofHours(1)));
    try (EmbeddedBackend broker = EmbeddedBackend.open(directory, BrokerSettings.defaults())) {
      queues.forEach(
          (name, lifetime) -> broker.listenerApi().declareQueue(name, options(lifetime)).join());

      assertThat(broker.listenerApi().queues().join()).hasSize(queues.size());
      assertThat(broker.monitor().read().join().queues())
          .extracting(queue -> queue.stats().name())
          .containsExactly("lasting");
    }
  }

  private static QueueOptions options(Lifetime lifetime) {
    var handling = new QueueOptions.Handling(Duration.ofMinutes(1), 1, 0, false);
    return new QueueOptions(lifetime, handling, QueueOptions.Bounds.NONE, null, new byte[0]);
  }
}
