package io.warrenmq.faults;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs real channels and transactions while the application's code fails and blocks, its worker
 * pool rejects, and SIGTERM stops it. A seed decides the workload, but not the order of threads.
 */
class SeededFaultsIT {
  private static final int STOPS_UNDER_LOAD = 2;

  @TempDir Path home;

  private final History history = new History();
  private final List<Step> sent = new ArrayList<>();

  static LongStream seeds() {
    Long replayed = Long.getLong("faults.seed");
    long first = Long.getLong("faults.firstSeed", 1);
    return replayed == null
        ? LongStream.range(first, first + Long.getLong("faults.seeds", 2))
        : LongStream.of(replayed);
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void noMessageIsLostOrInventedAndNoChannelOrStopHangs(long seed) throws IOException {
    try {
      Workload workload = new Workload(seed);
      for (int i = 0; i < STOPS_UNDER_LOAD; i++) {
        runAndStopUnderLoad(workload);
      }
      try (App app = start()) {
        app.awaitNoBacklog();
        history.check(app);
        app.stop();
      }
    } catch (AssertionError | RuntimeException failure) {
      Path record = Path.of("target", "seed-" + seed + ".log");
      Files.writeString(record, encode(sent, "\n") + "\n\n" + history.logs());
      throw new AssertionError(
          "Replay with -Dfaults.seed=%d. The steps and logs are in %s".formatted(seed, record),
          failure);
    }
  }

  private void runAndStopUnderLoad(Workload workload) {
    try (App app = start()) {
      // A restart would cure a channel that stands still, so this batch must end within the run.
      List<Step> drained = workload.batch();
      send(app, drained);
      app.awaitEvents("answered", drained.size());
      app.awaitNoBacklog();
      assertThat(app.ask("liveness")).isEqualTo("UP");
      assertThat(app.events("answered")).as("answers to sends").doesNotHaveDuplicates();

      send(app, workload.openTransactions());
      app.awaitEvents("open", 1);
      List<Step> cutShort = workload.batch();
      send(app, cutShort);
      app.awaitEvents("answered", drained.size() + workload.answersBeforeStop(cutShort));
      app.stop();
    }
  }

  private App start() {
    App app =
        new App(
            home,
            List.of("-Xmx256m", "-XX:+UseSerialGC"),
            "faults.hooks=true",
            "quarkus.thread-pool.max-threads=12",
            "quarkus.thread-pool.queue-size=4",
            "quarkus.warren.defaults.visibility-timeout=500ms",
            "quarkus.warren.defaults.max-attempts=" + Workload.MAX_ATTEMPTS);
    history.add(app);
    return app;
  }

  private void send(App app, List<Step> steps) {
    sent.addAll(steps);
    app.run("steps " + encode(steps, " "));
  }

  private static String encode(List<Step> steps, String separator) {
    return steps.stream().map(Step::encode).collect(joining(separator));
  }
}
