package io.warrenmq.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** Warren beside embedded Artemis. */
final class ArtemisSuite {
  private static final String PEER = "Artemis";
  private static final String RATE = "msg/s";
  static final int PENDING = 500_000;

  private ArtemisSuite() {}

  /** One workload on each of the three subjects. */
  private record Trio(Trial broker, Trial connector, Trial artemis) {
    static Trio of(String name, int subscribers, Duration bufferTimeout, Load load) {
      String channel = subscribers == 1 ? "non-blocking" : "fanout";
      return new Trio(
          Trial.of(
              "broker, " + name, (at, out) -> load.run(new BareBroker(at).pipe(subscribers), out)),
          Trial.of("connector, " + name, (at, out) -> load.run(Channels.pipe(channel), out))
              .insideQuarkus(),
          Trial.of(
              "Artemis, " + name,
              (at, out) -> load.run(new Artemis(at, bufferTimeout).pipe(subscribers), out)));
    }

    Row brokerRow() {
      return Row.of(broker.name(), RATE, broker.result()).beside(PEER, artemis.result());
    }

    Row connectorRow() {
      return Row.of(connector.name(), RATE, connector.result()).beside(PEER, artemis.result());
    }

    Row percentileRow(String percentile) {
      return Row.of(connector.name() + ", " + percentile, "ms", connector.figure(percentile))
          .beside(PEER, artemis.figure(percentile));
    }
  }

  static Suite suite() {
    Trio pipelined = pipelined("pipelined", 1, Workloads.BODY_BYTES);
    Trio fanout = pipelined("fanout to 8", 8, Workloads.BODY_BYTES);
    Trio single = Trio.of("one send at a time", 1, Artemis.ONE_AT_A_TIME, Load.ONE_AT_A_TIME);
    Trio scheduling =
        Trio.of(
            "scheduling 500,000 delays",
            1,
            Artemis.PIPELINED,
            (pipe, out) -> out.put(Trial.RESULT, Workloads.scheduleWarm(pipe, PENDING)));
    Trio lateness = Trio.of("lateness of delays", 1, Artemis.ONE_AT_A_TIME, Load.LATENESS);
    Trio latency =
        Trio.of(
            "send to handler at 2,000/s",
            1,
            Artemis.ONE_AT_A_TIME,
            Load.steady(2000, Duration.ZERO));
    Trial warrenStarts =
        Trial.of("broker, starts", ArtemisSuite::fillWarren, ArtemisSuite::restartWarren);
    Trial artemisStarts =
        Trial.of("Artemis, starts", ArtemisSuite::fillArtemis, ArtemisSuite::restartArtemis);
    return new Suite(
        "peers",
        List.of(
            pipelined.brokerRow().atLeast(5),
            pipelined.connectorRow().atLeast(2),
            Row.of("connector, blocking handler", RATE, onChannel("blocking"))
                .beside("in-memory, blocking", onChannel("no-disk"))
                .atLeast(0.8),
            single.connectorRow().atLeast(2),
            fanout.brokerRow().atLeast(4),
            fanout.connectorRow().atLeast(1),
            pipelined("bodies of 16 B", 1, 16).connectorRow().atLeast(1),
            pipelined("bodies of 16 KB", 1, 16 << 10).connectorRow().atLeast(1),
            pipelined("bodies of 1 MB", 1, 1 << 20).connectorRow().atLeast(1),
            scheduling.brokerRow().atLeast(5),
            scheduling.connectorRow().atLeast(2),
            lateness.percentileRow("p99").atMost(0.5),
            latency.percentileRow("p50"),
            latency.percentileRow("p99"),
            latency.percentileRow("p99.9"),
            Row.of("broker, start on an empty directory", "ms", warrenStarts.figure("empty"))
                .beside(PEER, artemisStarts.figure("empty"))
                .atMost(0.125),
            Row.of(
                    "broker, restart with 500,000 pending, less an empty start",
                    "ms",
                    warrenStarts.figure("pending"))
                .beside(PEER, artemisStarts.figure("pending"))
                .atMost(0.1)));
  }

  private static Trio pipelined(String name, int subscribers, int bodyBytes) {
    return Trio.of(name, subscribers, Artemis.PIPELINED, Load.pipelined(subscribers, bodyBytes));
  }

  /** With no feature in use. */
  static Trial.Figure plainArtemis() {
    return pipelined("pipelined", 1, Workloads.BODY_BYTES).artemis().result();
  }

  static Trial.Figure onChannel(String channel) {
    return Trial.measuring(
            "channel " + channel, at -> Workloads.pipelined(Channels.pipe(channel), 1))
        .insideQuarkus()
        .result();
  }

  private static void fillWarren(Path directory, Trial.Figures figures) throws IOException {
    long start = System.nanoTime();
    try (BareBroker warren = new BareBroker(directory.resolve("store"))) {
      noteEmptyStart(directory, start, figures);
      Workloads.schedule(warren.pipeTo(BareBroker.WORK), PENDING);
    }
  }

  private static void restartWarren(Path directory, Trial.Figures figures) throws IOException {
    long start = System.nanoTime();
    try (BareBroker warren = new BareBroker(directory.resolve("store"))) {
      noteRestart(directory, start, figures);
      BareBroker.check(
          "pending", warren.administration.stats(BareBroker.WORK).join().delayed(), PENDING);
    }
  }

  private static void fillArtemis(Path directory, Trial.Figures figures) throws Exception {
    long start = System.nanoTime();
    Artemis artemis = Artemis.quickToStart(directory);
    noteEmptyStart(directory, start, figures);
    Workloads.schedule(artemis.pipe(1).open(body -> {}), PENDING);
    artemis.stop();
  }

  private static void restartArtemis(Path directory, Trial.Figures figures) throws Exception {
    long start = System.nanoTime();
    Artemis artemis = Artemis.quickToStart(directory);
    noteRestart(directory, start, figures);
    BareBroker.check("pending", artemis.stored(), PENDING);
  }

  private static void noteEmptyStart(Path directory, long start, Trial.Figures figures)
      throws IOException {
    double millis = Workloads.secondsSince(start) * 1000;
    figures.put("empty", millis);
    Files.writeString(directory.resolve("empty-start"), Double.toString(millis));
  }

  private static void noteRestart(Path directory, long start, Trial.Figures figures)
      throws IOException {
    double millis = Workloads.secondsSince(start) * 1000;
    figures.put(
        "pending", millis - Double.parseDouble(Files.readString(directory.resolve("empty-start"))));
  }
}
