package io.warrenmq.benchmarks;

import static java.util.Objects.requireNonNull;

import io.warrenmq.OutgoingMetadata;
import io.warrenmq.QueueStats;
import io.warrenmq.runtime.backend.model.Destination;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Disk, heap and restart time under large backlogs. */
final class StorageSuite {
  private static final int MILLION = 1_000_000;
  private static final long CHURN_BYTES = 2L << 30;
  private static final Duration SHORT_DELAY = Duration.ofSeconds(2);

  private StorageSuite() {}

  static Suite suite() {
    Trial pinned = Trial.of("churn beside timers", (at, out) -> churn(at, 1000, out));
    Trial free = Trial.of("churn alone", (at, out) -> churn(at, 0, out));
    Trial one = timers(MILLION, "-Xmx1500m");
    Trial two = timers(2 * MILLION, "-Xmx256m");
    Trial ten = timers(10 * MILLION, "-Xmx1500m");
    Trial avalanche = Trial.of("avalanche", StorageSuite::avalanche);
    return new Suite(
        "storage",
        List.of(
            Row.of("2 GB of churn beside 1,000 one-year timers", "msg/s", pinned.figure("rate"))
                .beside("with no timers", free.figure("rate"))
                .atLeast(0.8),
            Row.of("  largest directory in that churn", "MB", pinned.figure("disk")).atMost(400),
            Row.of("10,000,000 timers in -Xmx1500m: heap for each", "B", ten.figure("heap"))
                .atMost(64),
            Row.of("  a 2 s delay beside 10,000,000 timers is late by", "ms", ten.figure("late")),
            Row.of("  restart with 10,000,000 timers", "s", ten.figure("restart"))
                .beside("with 1,000,000", one.figure("restart"))
                .atMost(10),
            Row.of("2,000,000 timers in -Xmx256m: heap for each", "B", two.figure("heap"))
                .atMost(64),
            Row.of("  restart with 2,000,000 timers in that heap", "s", two.figure("restart")),
            Row.of(
                "1,000,000 timers due at once: all have arrived after",
                "s",
                avalanche.figure("all")),
            Row.of(
                "  longest trip through another queue when due at once",
                "ms",
                avalanche.figure("trip"))));
  }

  /** The timers are spread through the churn, so that each segment has some. */
  private static void churn(Path directory, int timers, Trial.Figures figures) throws Exception {
    BareBroker warren = new BareBroker(directory);
    Tally handled = new Tally();
    Pipe work = warren.pipe(1).open(body -> handled.add());
    Pipe yearly = warren.pipeTo(Destination.queue("yearly"));
    byte[] body = Workloads.body();
    int total = (int) (CHURN_BYTES / body.length);
    int steps = 1000;
    int step = total / steps;
    long[] largest = {0};
    double rate =
        Workloads.windowed(
            total,
            (i, done) -> {
              if (i % step == 0 && i / step < steps) {
                // Churn means that the consumer keeps up.
                handled.await(i - 10L * step);
                largest[0] = Math.max(largest[0], bytesIn(directory));
                if (i / step < timers) {
                  yearly.send(body, Duration.ofDays(365), () -> {});
                }
              }
              work.send(body, Duration.ZERO, done);
            });
    handled.await(total);
    BareBroker.check(
        "timers",
        warren.administration.queues().join().stream().mapToLong(QueueStats::delayed).sum(),
        timers);
    figures.put("rate", rate);
    figures.put("disk", (double) largest[0] / 1e6);
  }

  private static long bytesIn(Path directory) {
    return Stream.of(requireNonNull(directory.toFile().listFiles()))
        .mapToLong(java.io.File::length)
        .sum();
  }

  private static Trial timers(int count, String heap) {
    return Trial.of(
            count + " timers",
            (at, out) -> fill(at, count, out),
            (at, out) -> restart(at, count, out))
        .withJvmOptions(heap);
  }

  private static void fill(Path directory, int count, Trial.Figures figures) throws Exception {
    try (BareBroker warren = new BareBroker(directory)) {
      CompletableFuture<Long> arrival = new CompletableFuture<>();
      Pipe pipe = warren.pipe(1).open(body -> arrival.complete(System.nanoTime()));
      long before = usedHeap();
      Workloads.schedule(pipe, count);
      figures.put("heap", (double) (usedHeap() - before) / count);
      long due = System.nanoTime() + SHORT_DELAY.toNanos();
      pipe.send(Workloads.body(), SHORT_DELAY, () -> {});
      figures.put("late", (double) (arrival.join() - due) / 1e6);
    }
  }

  private static long usedHeap() {
    ManagementFactory.getMemoryMXBean().gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }

  private static void restart(Path directory, int count, Trial.Figures figures) {
    long start = System.nanoTime();
    try (BareBroker warren = new BareBroker(directory)) {
      double seconds = Workloads.secondsSince(start);
      BareBroker.check(
          "timers", warren.administration.stats(BareBroker.WORK).join().delayed(), count);
      figures.put("restart", seconds);
    }
  }

  private static void avalanche(Path directory, Trial.Figures figures) {
    BareBroker warren = new BareBroker(directory);
    Tally handled = new Tally();
    warren.consume(BareBroker.WORK.name(), body -> handled.add());
    Instant due = Instant.now().plusSeconds(6);
    OutgoingMetadata atThatInstant = OutgoingMetadata.builder().withDeliveryTime(due).build();
    warren.fill(BareBroker.WORK, MILLION, i -> atThatInstant);
    BareBroker.check("handled before their time", handled.count(), 0);
    figures.put("trip", warren.longestTripDuring(() -> handled.await(MILLION)));
    figures.put("all", (double) Duration.between(due, Instant.now()).toMillis() / 1000);
  }
}
