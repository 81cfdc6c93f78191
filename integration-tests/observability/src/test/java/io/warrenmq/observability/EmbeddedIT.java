package io.warrenmq.observability;

import static io.warrenmq.observability.App.eventually;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.warrenmq.observability.App.Check;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class EmbeddedIT extends OnEitherBackend {
  @Override
  List<String> backend() {
    return List.of();
  }

  @Test
  void theStoreAndEachStateOfAQueueHaveMeters() throws Exception {
    app.post("/send/parked?payload=x");
    app.post("/send/parked?payload=x&delay=PT1H&key=k");
    assertThat(app.post("/send/parked?payload=x&delay=PT1H&key=k"))
        .isEqualTo("DuplicateKeyException");

    eventually()
        .untilAsserted(
            () ->
                assertThat(app.metrics())
                    .containsEntry(of("parked", "queue_delayed"), 1.0)
                    .containsEntry(of("parked", "queue_in_flight"), 0.0)
                    .hasEntrySatisfying(
                        of("parked", "queue_oldest_ready_age_seconds"),
                        age -> assertThat(age).isStrictlyBetween(0.0, 600.0)));
    Map<String, Double> metrics = app.metrics();
    assertThat(metrics)
        .containsEntry(
            "warren_sends_refused_total{destination=\"parked\",kind=\"queue\",reason=\"duplicate\"}",
            1.0)
        .containsEntry("warren_store_full", 0.0)
        .containsEntry("warren_store_damage_total", 0.0)
        .containsEntry("warren_broadcasts_unheard_total", 0.0);
    assertThat(List.of("used_bytes", "free_bytes", "sync_seconds_count", "sync_seconds_sum"))
        .allSatisfy(meter -> assertThat(metrics.get("warren_store_" + meter)).isPositive());
  }

  @Test
  void theManualNamesEveryMeterAndNoOther() throws Exception {
    String page = Files.readString(Path.of("../../docs/modules/ROOT/pages/observability.adoc"));
    List<String> samples =
        app.metrics().keySet().stream().map(it -> it.replaceFirst("\\{.*", "")).toList();

    assertThat(
            Pattern.compile("\\| `(warren\\.[a-z.]+)`")
                .matcher(page)
                .results()
                .map(it -> it.group(1).replace('.', '_')))
        .hasSameElementsAs(
            samples.stream()
                .map(it -> it.replaceFirst("(_seconds|_bytes)?(_total|_count|_sum)?$", ""))
                .toList());
    assertThat(Pattern.compile("warren_[a-z_]+").matcher(page).results().map(it -> it.group()))
        .isNotEmpty()
        .isSubsetOf(samples);
  }

  @Test
  void aFullOrDamagedStoreIsReportedAndOnlyOneThatHasStoppedIsDown(@TempDir Path directory)
      throws Exception {
    try (App first = new App(directory, List.of())) {
      first.post("/send/vault?payload=DOOMED");
      first.post("/send/vault?payload=spared");
    }
    try (App full = new App(directory, List.of("quarkus.warren.min-free-disk=1000T"))) {
      Path segment = segments(directory).get(0);
      try (FileChannel file = FileChannel.open(segment, StandardOpenOption.WRITE)) {
        file.write(
            ByteBuffer.wrap(new byte[] {'?'}),
            Files.readString(segment, ISO_8859_1).indexOf("DOOMED"));
      }
      assertThat(full.post("/browse/vault")).isEqualTo("1");
      assertThat(full.health("ready")).isEqualTo(new Check("UP", Map.of("damage-reports", 1)));

      assertThat(full.post("/emit/orders?payload=x")).isEqualTo("BrokerFullException");
      assertThat(full.health("ready").data()).containsOnlyKeys("damage-reports", "full");
      assertThat(full.health("ready").status()).isEqualTo("UP");
      assertThat(full.health("live")).isEqualTo(Check.UP);
      assertThat(full.metrics())
          .containsEntry("warren_store_full", 1.0)
          .containsEntry("warren_store_damage_total", 1.0)
          .containsEntry(
              "warren_sends_refused_total{destination=\"orders\",kind=\"queue\",reason=\"full\"}",
              1.0);
    }
    try (App failing = new App(directory, List.of())) {
      awaitRest(failing);
      for (Path segment : segments(directory)) {
        Files.write(segment, new byte[0]);
      }
      assertThat(failing.post("/browse/vault")).isEqualTo("WarrenException");

      for (Check check : List.of(failing.health("live"), failing.health("ready"))) {
        assertThat(check.status()).isEqualTo("DOWN");
        assertThat(check.data().get("reason")).asString().contains("needs a restart");
      }
      eventually()
          .untilAsserted(
              () ->
                  assertThat(failing.metrics())
                      .containsEntry("warren_up", 0.0)
                      .containsEntry(of("vault", "queue_ready"), Double.NaN));
    }
  }

  /** A write after a file was cut would fill it with zeros, which is damage and no failed read. */
  private static void awaitRest(App app) {
    String syncs = "warren_store_sync_seconds_count";
    AtomicReference<Map<String, Double>> last = new AtomicReference<>(Map.of());
    eventually()
        .pollInterval(Duration.ofMillis(600))
        .until(
            () -> {
              Map<String, Double> now = app.metrics();
              return now.get(syncs).equals(last.getAndSet(now).get(syncs));
            });
  }

  @Test
  @Order(Integer.MAX_VALUE) // It uses up the names.
  void refusalsForEverNewNamesMakeOnlySoManySeries() throws Exception {
    for (int i = 0; i < 120; i++) {
      assertThat(app.post("/publish/missing-" + i)).isEqualTo("UnknownExchangeException");
    }

    Map<String, Double> metrics = app.metrics();
    assertThat(
            metrics.get(
                "warren_sends_refused_total{destination=\"(other)\",kind=\"exchange\",reason=\"other\"}"))
        .isBetween(20.0, 25.0);
    assertThat(metrics.keySet()).noneMatch(sample -> sample.contains("missing-100"));
  }

  private static List<Path> segments(Path directory) throws IOException {
    try (Stream<Path> files = Files.list(directory)) {
      return files.filter(file -> file.toString().endsWith(".log")).sorted().toList();
    }
  }
}
