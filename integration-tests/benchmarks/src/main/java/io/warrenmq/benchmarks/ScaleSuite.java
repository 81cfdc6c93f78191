package io.warrenmq.benchmarks;

import io.warrenmq.KeyOutcome;
import io.warrenmq.MessageState;
import io.warrenmq.MessageView;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.runtime.backend.Administration;
import io.warrenmq.runtime.backend.Subscription;
import io.warrenmq.runtime.backend.ability.Browsing;
import io.warrenmq.runtime.backend.ability.KeyOperations;
import io.warrenmq.runtime.backend.model.Binding;
import io.warrenmq.runtime.backend.model.DeathReason;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.backend.model.ExchangeType;
import io.warrenmq.runtime.backend.model.Outcome;
import io.warrenmq.runtime.backend.model.Topology;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.DoubleSupplier;
import java.util.function.IntFunction;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** What each feature costs as queues, groups, bindings and backlogs grow. */
final class ScaleSuite {
  private static final String RATE = "op/s";
  private static final int MILLION = 1_000_000;
  private static final int ROUND = 50_000;
  private static final Duration BRIEFLY = Duration.ofSeconds(1);

  private ScaleSuite() {}

  static Suite suite() {
    List<Row> rows = new ArrayList<>();
    Trial small = Trial.of("100,000 waiting", (at, out) -> withBacklog(at, MILLION / 10, out));
    Trial large = Trial.of("1,000,000 waiting", (at, out) -> withBacklog(at, MILLION, out));
    for (String operation :
        List.of("send", "cancel", "reschedule", "stats", "first page of a browse")) {
      rows.add(
          Row.of(operation + ", with 1,000,000 waiting", RATE, large.figure(operation))
              .beside("with 100,000", small.figure(operation))
              .atLeast(0.5));
    }
    Trial features = Trial.of("features", ScaleSuite::features);
    for (String feature : List.of("keys", "100,000 groups")) {
      rows.add(
          Row.of("sent and consumed with " + feature, "msg/s", features.figure(feature))
              .beside("plain", features.figure("plain"))
              .atLeast(0.5));
    }
    for (String feature : List.of("priorities", "TTLs", "headers", "one group")) {
      rows.add(
          Row.of("sent and consumed with " + feature, "msg/s", features.figure(feature))
              .beside("plain", features.figure("plain")));
    }
    rows.add(
        Row.of("sent and consumed over 10,000 queues", "msg/s", manyQueues(10_000))
            .beside("over 100", manyQueues(100)));
    rows.add(
        Row.of("routed among 10,000 topic bindings", "msg/s", manyBindings(10_000))
            .beside("among 100", manyBindings(100)));
    Trial sweeps = Trial.of("sweeps", ScaleSuite::sweeps).withJvmOptions("-Xmx256m");
    for (String sweep : List.of("browse", "redrive", "purge")) {
      rows.add(Row.of(sweep + " of 1,000,000 in a 256 MB heap", "s", sweeps.figure(sweep)));
      rows.add(
          Row.of(
              "  longest trip through another queue in that " + sweep,
              "ms",
              sweeps.figure(sweep + " trip")));
    }
    return new Suite("scale", rows);
  }

  private static void withBacklog(Path directory, int waiting, Trial.Figures figures) {
    BareBroker warren = new BareBroker(directory);
    Administration admin = warren.administration;
    KeyOperations keys = warren.broker.abilities().keys("cancel");
    Destination queue = BareBroker.WORK;
    SplittableRandom random = new SplittableRandom(3);
    Supplier<Instant> someTime =
        () -> Instant.now().plusMillis(random.nextLong(3_600_000, 7_200_000));
    IntFunction<OutgoingMetadata> timer =
        i ->
            OutgoingMetadata.builder()
                .withKey("order-" + i)
                .withDeliveryTime(someTime.get())
                .build();
    warren.fill(queue, waiting, timer);
    int batch = 20_000;
    int rounds = 20;
    double[] seconds = new double[3];
    // The first half of the rounds warms up. Each leaves the backlog as large as it was.
    for (int round = -rounds; round < rounds; round++) {
      int first = random.nextInt(waiting);
      IntFunction<Integer> scattered = i -> (int) ((first + i * 7919L) % waiting);
      double reschedules =
          keyed(batch, i -> keys.reschedule(queue, "order-" + scattered.apply(i), someTime.get()));
      double cancels = keyed(batch, i -> keys.cancel(queue, "order-" + scattered.apply(i)));
      double sends = warren.fill(queue, batch, i -> timer.apply(scattered.apply(i)));
      if (round >= 0) {
        seconds[0] += 1 / reschedules;
        seconds[1] += 1 / cancels;
        seconds[2] += 1 / sends;
      }
    }
    figures.put("reschedule", rounds / seconds[0]);
    figures.put("cancel", rounds / seconds[1]);
    figures.put("send", rounds / seconds[2]);
    figures.put(
        "stats",
        warmRate(() -> BareBroker.check("waiting", admin.stats(queue).join().delayed(), waiting)));
    figures.put(
        "first page of a browse",
        warmRate(
            () ->
                warren
                    .broker
                    .abilities()
                    .browsing()
                    .browse(queue, MessageState.DELAYED)
                    .next()
                    .join()));
  }

  private static double keyed(int count, IntFunction<CompletableFuture<KeyOutcome>> call) {
    return Workloads.windowed(
        count,
        (i, done) -> {
          var unused =
              call.apply(i)
                  .whenComplete(
                      (outcome, failure) -> {
                        if (outcome != KeyOutcome.DONE) {
                          Pipe.failTrial(new IllegalStateException("Found " + outcome, failure));
                        }
                        done.run();
                      });
        });
  }

  private static double warmRate(Runnable round) {
    Workloads.repeat(round, BRIEFLY);
    return Workloads.repeat(round, BRIEFLY);
  }

  private static void features(Path directory, Trial.Figures figures) {
    BareBroker warren = new BareBroker(directory);
    Tally handled = new Tally();
    warren.consume(BareBroker.WORK.name(), body -> handled.add());
    Map<String, BiConsumer<OutgoingMetadata.Builder, Integer>> features = new LinkedHashMap<>();
    features.put("plain", (builder, i) -> {});
    features.put("keys", (builder, i) -> builder.withKey("order-" + i));
    features.put("100,000 groups", (builder, i) -> builder.withGroup("customer-" + i % 100_000));
    features.put("priorities", (builder, i) -> builder.withPriority(i * 7 % 10));
    features.put(
        "TTLs", (builder, i) -> builder.withTtl(Duration.ofSeconds(600 + i * 7919L % 600)));
    features.put(
        "headers", (builder, i) -> builder.withHeader("tenant", "north").withHeader("sequence", i));
    features.put("one group", (builder, i) -> builder.withGroup("all"));
    Map<String, DoubleSupplier> loads = new LinkedHashMap<>();
    features.forEach(
        (name, feature) -> {
          int count = name.equals("one group") ? ROUND / 5 : 4 * ROUND;
          IntFunction<OutgoingMetadata> metadata =
              i -> {
                OutgoingMetadata.Builder builder = OutgoingMetadata.builder();
                feature.accept(builder, i);
                return builder.build();
              };
          Runnable round =
              () -> handled.awaitMore(count, () -> warren.fill(BareBroker.WORK, count, metadata));
          loads.put(name, () -> count * Workloads.repeat(round, BRIEFLY));
        });
    Workloads.measureEach(loads, figures);
  }

  private static Trial.Figure manyQueues(int count) {
    return Trial.measuring(
            count + " queues",
            directory -> {
              BareBroker warren = new BareBroker(directory);
              Tally handled = new Tally();
              List<Pipe> pipes = new ArrayList<>();
              for (int i = 0; i < count; i++) {
                warren.consume("work" + i, body -> handled.add());
                pipes.add(warren.pipeTo(Destination.queue("work" + i)));
              }
              byte[] body = Workloads.body();
              Runnable send =
                  () ->
                      Workloads.windowed(
                          ROUND, (i, done) -> pipes.get(i % count).send(body, Duration.ZERO, done));
              return ROUND * Workloads.roundsPerSecond(() -> handled.awaitMore(ROUND, send));
            })
        .result();
  }

  private static Trial.Figure manyBindings(int count) {
    return Trial.measuring(
            count + " bindings",
            directory -> {
              BareBroker warren = new BareBroker(directory);
              Set<Binding> bindings =
                  IntStream.range(0, count)
                      .mapToObj(
                          i -> Binding.of("events", "work" + i % 10, "shop.*.item" + i + ".#"))
                      .collect(Collectors.toSet());
              warren
                  .broker
                  .declare(new Topology(Set.of(), Map.of("events", ExchangeType.TOPIC), bindings))
                  .join();
              Tally handled = new Tally();
              IntStream.range(0, 10)
                  .forEach(i -> warren.consume("work" + i, body -> handled.add()));
              IntFunction<OutgoingMetadata> routed =
                  i ->
                      OutgoingMetadata.builder()
                          .withRoutingKey("shop.north.item" + i % count + ".sold")
                          .build();
              Runnable send = () -> warren.fill(Destination.exchange("events"), ROUND, routed);
              return ROUND * Workloads.roundsPerSecond(() -> handled.awaitMore(ROUND, send));
            })
        .result();
  }

  private static void sweeps(Path directory, Trial.Figures figures) {
    BareBroker warren = new BareBroker(directory);
    Administration admin = warren.administration;
    Destination failing = BareBroker.WORK;
    warren.fill(failing, MILLION, i -> Envelope.NO_METADATA);
    Outcome reject = new Outcome.DeadLetter(DeathReason.REJECTED, "on purpose");
    Subscription rejecting =
        warren.subscribe(failing.name(), 256, delivery -> delivery.settle(reject));
    while (admin.stats(failing).join().dead() < MILLION) {
      LockSupport.parkNanos(10_000_000);
    }
    rejecting.close();
    Map<String, LongSupplier> sweeps = new LinkedHashMap<>();
    sweeps.put(
        "browse",
        () -> countPages(warren.broker.abilities().browsing().browse(failing, MessageState.DEAD)));
    sweeps.put("redrive", () -> admin.redrive(failing, Long.MAX_VALUE).join());
    sweeps.put("purge", () -> admin.purge(failing, MessageState.READY).join());
    sweeps.forEach(
        (name, sweep) -> {
          long start = System.nanoTime();
          figures.put(
              name + " trip",
              warren.longestTripDuring(() -> BareBroker.check(name, sweep.getAsLong(), MILLION)));
          figures.put(name, Workloads.secondsSince(start));
        });
  }

  private static long countPages(Browsing.Pages pages) {
    long count = 0;
    for (List<MessageView> page = pages.next().join();
        !page.isEmpty();
        page = pages.next().join()) {
      count += page.size();
    }
    return count;
  }
}
