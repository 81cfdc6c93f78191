package io.warrenmq.observability;

import static io.warrenmq.observability.App.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The application has a heap of 128 MB. */
class ManyQueuesIT {
  private static final String READY = "warren_queue_ready{";
  private static final String OTHERS_READY = READY + "queue=\"(other)\"}";
  private static final String OTHERS_SENT = "warren_messages_sent_total{queue=\"(other)\"}";

  @Test
  void twentyThousandQueuesHaveABoundedNumberOfMeters(@TempDir Path directory) throws Exception {
    try (App app = new App(directory, List.of())) {
      assertThat(app.post("/spread/tenant-?queues=20000")).isEqualTo("20000");
      Map<String, Double> before = awaitReady(app, 20_000);

      app.post("/delete/tenant-19999");

      assertThat(awaitReady(app, 19_999))
          .containsEntry(OTHERS_READY, before.get(OTHERS_READY) - 1)
          .containsEntry(OTHERS_SENT, before.get(OTHERS_SENT));
    }
    try (App restarted = new App(directory, List.of())) {
      assertThat(awaitReady(restarted, 19_999))
          .hasSizeLessThan(7000)
          .containsKey(READY + "queue=\"orders\"}");
      assertThat(restarted.health("live")).isEqualTo(App.Check.UP);
    }
  }

  /** Waits for a scrape whose queues add up to that many ready messages. */
  private static Map<String, Double> awaitReady(App app, int count) {
    return eventually()
        .until(
            app::metrics,
            metrics ->
                metrics.keySet().stream()
                        .filter(sample -> sample.startsWith(READY))
                        .mapToDouble(metrics::get)
                        .sum()
                    == count);
  }
}
