package io.warrenmq.benchmarks;

import io.warrenmq.OutgoingMetadata;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.DoubleSupplier;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;

/** Each feature beside Artemis's own. One JVM for each subject warms up on them all. */
final class WideSuite {
  private static final String PEER = "Artemis";
  private static final String THROUGH_THE_API = "sent through the Warren API";
  private static final String RETRIED = "each retried once";
  private static final int ROUND = 20_000;
  private static final int BACKLOG = 500_000;
  private static final Duration EACH = Duration.ofMillis(800);
  private static final List<Integer> SENDERS = List.of(8, 64);
  private static final Path SLOW_SYNC = Benchmarks.TARGET.resolve("slow-sync.so");

  private static final List<String> WITH_A_PEER =
      List.of(
          "headers",
          "keys",
          "1,000 groups",
          "priorities",
          "TTLs",
          "topic routing",
          "JSON records",
          "broker, 1,000 queues",
          "draining 500,000",
          "draining 20,000 with prefetch 1",
          "draining 20,000 of one group");

  private WideSuite() {}

  static Suite suite() {
    Trial warren =
        Trial.of("connector, features", (at, out) -> features(FeatureChannels.get(), out))
            .insideQuarkus();
    Trial artemis =
        Trial.of(
            "Artemis, features", (at, out) -> features(new Artemis(at, Artemis.PIPELINED), out));
    List<Row> rows = new ArrayList<>();
    WITH_A_PEER.forEach(name -> rows.add(compare(name, warren, artemis)));
    Trial warrenSenders =
        Trial.of("connector, senders", (at, out) -> senders(FeatureChannels.get(), out))
            .insideQuarkus();
    Trial artemisSenders =
        Trial.of(
            "Artemis, senders",
            (at, out) -> senders(new Artemis(at, Artemis.A_FEW_AT_A_TIME), out));
    SENDERS.forEach(
        count ->
            rows.add(compare(count + " senders, each awaiting", warrenSenders, artemisSenders)));
    if (Files.exists(SLOW_SYNC)) {
      rows.add(onSlowDisk("a 2 ms sync, pipelined", Artemis.PIPELINED, WideSuite::pipelined));
      rows.add(
          onSlowDisk(
              "a 2 ms sync, 64 senders",
              Artemis.A_FEW_AT_A_TIME,
              (handled, route) -> awaiting(handled, route, 64, 50)));
    }
    Trial own = Trial.of("connector, own features", (at, out) -> ownFeatures(out)).insideQuarkus();
    for (String name : List.of(THROUGH_THE_API, RETRIED)) {
      rows.add(
          Row.of(name, "msg/s", own.figure(name))
              .beside("Artemis, plain sends", ArtemisSuite.plainArtemis())
              .atLeast(1));
    }
    rows.add(Row.of("CPU of an idle application with timers", "%", own.figure("idle")).atMost(0.5));
    return new Suite("features", rows);
  }

  private static Row compare(String name, Trial warren, Trial artemis) {
    return Row.of(name, "msg/s", warren.figure(name)).beside(PEER, artemis.figure(name)).atLeast(1);
  }

  /** Gives messages a second. */
  private interface Load {
    double run(Tally handled, Subject.Route route) throws Exception;

    default double on(Subject subject) throws Exception {
      Tally handled = new Tally();
      return run(handled, subject.open(Subject.Way.PLAIN, body -> handled.add()));
    }
  }

  private static Row onSlowDisk(String name, Duration bufferTimeout, Load load) {
    Map<String, String> slow = Map.of("LD_PRELOAD", SLOW_SYNC.toAbsolutePath().toString());
    Trial warren =
        Trial.measuring("connector, " + name, at -> load.on(FeatureChannels.get())).insideQuarkus();
    Trial artemis =
        Trial.measuring("Artemis, " + name, at -> load.on(new Artemis(at, bufferTimeout)));
    return Row.of(name, "msg/s", warren.withEnvironment(slow).result())
        .beside(PEER, artemis.withEnvironment(slow).result())
        .atLeast(1);
  }

  private static void features(Subject subject, Trial.Figures figures) throws Exception {
    Tally handled = new Tally();
    Subject.Route plain = subject.open(Subject.Way.PLAIN, body -> handled.add());
    Subject.Route fair = subject.open(Subject.Way.FAIR, body -> handled.add());
    Subject.Route topic = subject.open(Subject.Way.TOPIC, body -> handled.add());
    Pipe json = subject.openForJson(order -> handled.add());
    AtomicLong keys = new AtomicLong();
    Map<String, DoubleSupplier> loads = new LinkedHashMap<>();
    loads.put(
        "headers",
        () ->
            rate(
                handled,
                sends(
                    plain, (to, i) -> to.withHeader("tenant", "north").withHeader("sequence", i))));
    loads.put(
        "keys",
        () ->
            rate(handled, sends(plain, (to, i) -> to.withKey("order-" + keys.incrementAndGet()))));
    loads.put(
        "1,000 groups",
        () -> rate(handled, sends(plain, (to, i) -> to.withGroup("customer-" + i % 1000))));
    loads.put(
        "priorities", () -> rate(handled, sends(plain, (to, i) -> to.withPriority(i * 7 % 10))));
    loads.put(
        "TTLs",
        () ->
            rate(handled, sends(plain, (to, i) -> to.withTtl(Duration.ofSeconds(600 + i % 600)))));
    loads.put(
        "topic routing",
        () ->
            rate(
                handled,
                sends(topic, (to, i) -> to.withRoutingKey("shop.item" + i % 100 + ".sold"))));
    loads.put("JSON records", () -> rate(handled, sends(List.of(json))));
    loads.put("draining 20,000 with prefetch 1", () -> drain(handled, fair, ROUND, (to, i) -> {}));
    loads.put(
        "draining 20,000 of one group",
        () -> drain(handled, plain, ROUND, (to, i) -> to.withGroup("all")));
    Workloads.measureEach(loads, figures);
    figures.put("draining 500,000", drain(handled, plain, BACKLOG, (to, i) -> {}));
    List<Pipe> queues = new ArrayList<>();
    for (int i = 0; i < 1000; i++) {
      queues.add(subject.openQueue("queue" + i, body -> handled.add()));
    }
    figures.put("broker, 1,000 queues", warmRate(handled, sends(queues)));
  }

  private static Workloads.Operation sends(
      Subject.Route route, ObjIntConsumer<OutgoingMetadata.Builder> feature) {
    byte[] body = Workloads.body();
    return (i, done) -> {
      OutgoingMetadata.Builder metadata = OutgoingMetadata.builder();
      feature.accept(metadata, i);
      route.send(body, metadata.build(), done);
    };
  }

  private static Workloads.Operation sends(List<Pipe> inTurn) {
    byte[] body = Workloads.body();
    return (i, done) -> inTurn.get(i % inTurn.size()).send(body, Duration.ZERO, done);
  }

  private static double rate(Tally handled, Workloads.Operation send) {
    return ROUND
        * Workloads.repeat(
            () -> handled.awaitMore(ROUND, () -> Workloads.windowed(ROUND, send)), EACH);
  }

  private static double warmRate(Tally handled, Workloads.Operation send) {
    WarmUp.repeat(() -> rate(handled, send));
    return rate(handled, send);
  }

  /** Stores a backlog and times its drain, until enough time has been measured. */
  private static double drain(
      Tally handled,
      Subject.Route route,
      int count,
      ObjIntConsumer<OutgoingMetadata.Builder> feature) {
    long drained = 0;
    double seconds = 0;
    while (seconds * 1000 < (double) EACH.toMillis()) {
      route.setPaused(true);
      Workloads.windowed(count, sends(route, feature));
      long start = System.nanoTime();
      handled.awaitMore(count, () -> route.setPaused(false));
      seconds += Workloads.secondsSince(start);
      drained += count;
    }
    return (double) drained / seconds;
  }

  private static void senders(Subject subject, Trial.Figures figures) throws Exception {
    Tally handled = new Tally();
    Subject.Route route = subject.open(Subject.Way.PLAIN, body -> handled.add());
    for (int count : SENDERS) {
      figures.put(count + " senders, each awaiting", awaiting(handled, route, count, 200));
    }
  }

  private static double pipelined(Tally handled, Subject.Route route) {
    return warmRate(handled, sends(route, (to, i) -> {}));
  }

  private static double awaiting(Tally handled, Subject.Route route, int senders, int each)
      throws Exception {
    List<Runnable> loops = new ArrayList<>();
    byte[] body = Workloads.body();
    for (int i = 0; i < senders; i++) {
      Pipe pipe = route.anotherSender();
      loops.add(() -> IntStream.range(0, each).forEach(unused -> pipe.sendAndAwait(body)));
    }
    ExecutorService threads = Executors.newFixedThreadPool(senders);
    Runnable all =
        () ->
            loops.stream()
                .map(loop -> CompletableFuture.runAsync(loop, threads))
                .toList()
                .forEach(CompletableFuture::join);
    Runnable round = () -> handled.awaitMore((long) senders * each, all);
    WarmUp.repeat(round);
    double rate = Workloads.repeat(round, EACH.multipliedBy(2)) * senders * each;
    threads.shutdown();
    return rate;
  }

  private static void ownFeatures(Trial.Figures figures) throws InterruptedException {
    Tally handled = new Tally();
    FeatureChannels warren = FeatureChannels.get();
    figures.put(
        THROUGH_THE_API,
        warmRate(handled, sends(List.of(warren.openThroughTheApi(body -> handled.add())))));
    Pipe retried = warren.openWithRetries(body -> handled.add());
    figures.put(RETRIED, warmRate(handled, sends(List.of(retried))));
    Workloads.schedule(retried, 1000);
    TimeUnit.SECONDS.sleep(2);
    var process =
        ManagementFactory.getPlatformMXBean(com.sun.management.OperatingSystemMXBean.class);
    long before = process.getProcessCpuTime();
    long start = System.nanoTime();
    TimeUnit.SECONDS.sleep(5);
    figures.put(
        "idle",
        (double) (process.getProcessCpuTime() - before) / 1e7 / Workloads.secondsSince(start));
  }
}
