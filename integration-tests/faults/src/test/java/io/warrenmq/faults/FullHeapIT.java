package io.warrenmq.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A handler's {@code OutOfMemoryError} can strike any thread, Warren's own included. */
class FullHeapIT {
  private static final int FILLS = 5;

  /** After such an error Quarkus's pool may never see its last thread end, and waits this long. */
  private static final String POOL_TIMEOUT = "quarkus.thread-pool.shutdown-timeout=5s";

  @TempDir Path home;

  @ParameterizedTest
  @ValueSource(strings = {"-XX:+UseSerialGC", "-XX:+UseG1GC"})
  void allGoesOnOrLivenessAndSendsFailAndEitherWaySigtermEndsIt(String collector) {
    try (App app = new App(home, List.of("-Xmx64m", collector), POOL_TIMEOUT)) {
      app.run("traffic 100", "liveness");
      int retried = app.number("fill-heap " + FILLS);

      String sending = app.ask("traffic 100");
      if (app.ask("liveness").equals("UP")) {
        assertThat(retried).isEqualTo(FILLS);
        assertThat(sending).as(app::log).isEqualTo("done");
        app.awaitNoBacklog();
        assertThat(app.number("traffic-unhandled")).isZero();
      } else {
        assertThat(app.ask("traffic 1")).startsWith("failed io.warrenmq.WarrenException");
      }
      app.stop();
    }
  }
}
