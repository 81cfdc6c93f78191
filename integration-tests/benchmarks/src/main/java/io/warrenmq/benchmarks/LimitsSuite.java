package io.warrenmq.benchmarks;

import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** The main rows once more, each beside what the machine or SmallRye does with no broker at all. */
final class LimitsSuite {
  private static final int BATCH = 1000;

  private LimitsSuite() {}

  /** What stops the rows with these names. */
  private record Limit(String name, Trial.Figure figure, List<String> works) {
    Limit(String name, Trial.Measure measure, String... works) {
      this(name, Trial.measuring(name, measure).result(), List.of(works));
    }

    Stream<Row> beside(List<Suite> suites) {
      List<Row> rows = suites.stream().flatMap(suite -> suite.rows().stream()).toList();
      return works.stream()
          .flatMap(work -> rows.stream().filter(row -> row.work().equals(work)).limit(1))
          .map(row -> Row.of(row.work(), row.unit(), row.figure()).beside(name, figure));
    }
  }

  static Suite suite(List<Suite> others) {
    Stream<Limit> limits =
        Stream.of(
            new Limit(
                "bare log, in batches",
                at -> BareLog.messagesPerSecond(at, BATCH),
                "broker, pipelined",
                "broker, scheduling 500,000 delays",
                "connector, scheduling 500,000 delays",
                "AMQP listener, pipelined, an ack for 100",
                "RESP listener, batches of 1,000"),
            new Limit(
                "bare log, a sync each",
                at -> BareLog.messagesPerSecond(at, 1),
                "connector, one send at a time",
                "AMQP listener, one send at a time"),
            new Limit(
                "bare log, 8 to a body",
                at -> 8 * BareLog.messagesPerSecond(at, BATCH),
                "broker, fanout to 8"),
            new Limit(
                "in-memory channel",
                ArtemisSuite.onChannel("no-disk-non-blocking"),
                List.of(
                    "connector, pipelined",
                    "connector, blocking handler",
                    "connector, fanout to 8")),
            new Limit(
                "the JDK's timer",
                Trial.of("bare timer", (at, out) -> timerLateness(out)).figure("p99"),
                List.of("connector, lateness of delays, p99")),
            new Limit("bare file", BareLog::millisToStart, "broker, start on an empty directory"),
            new Limit(
                "bare read",
                at -> BareLog.millisToRead(at, ArtemisSuite.PENDING),
                "broker, restart with 500,000 pending, less an empty start"));
    return new Suite("limits", limits.flatMap(limit -> limit.beside(others)).toList());
  }

  private static void timerLateness(Trial.Figures figures) throws Exception {
    ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    Pipe.Opener opener =
        handler ->
            (body, delay, confirmed) -> {
              var unused =
                  timer.schedule(() -> handler.accept(body), delay.toNanos(), TimeUnit.NANOSECONDS);
            };
    Load.LATENESS.run(opener, figures);
  }
}
