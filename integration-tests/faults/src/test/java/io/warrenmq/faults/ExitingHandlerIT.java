package io.warrenmq.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExitingHandlerIT {
  @TempDir Path home;

  @Test
  void aHandlerThatCallsSystemExitSpendsAnAttempt() {
    try (App first = start()) {
      first.run("send exits x");
      first.awaitExit();
    }

    try (App second = start()) {
      second.awaitEvents("exiting", 1);
      assertThat(second.events("exiting")).containsExactly("2");
    }
  }

  private App start() {
    return new App(
        home,
        List.of("-Xmx128m"),
        "quarkus.warren.shutdown-timeout=1s",
        "quarkus.thread-pool.shutdown-check-interval=1s");
  }
}
