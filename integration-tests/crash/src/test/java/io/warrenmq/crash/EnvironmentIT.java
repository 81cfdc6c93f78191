package io.warrenmq.crash;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EnvironmentIT {
  @TempDir Path home;

  @Test
  void aVariableChangesThePolicyOfAStoredQueueAtTheNextStart() {
    try (App app = App.start(home)) {
      app.run("send order-timeouts.eu first");
    }

    try (App app = startWith("QUARKUS_WARREN_QUEUES_ORDER_TIMEOUTS_EU_MAX_LENGTH=1")) {
      assertThat(app.ask("send order-timeouts.eu second")).contains("QueueFullException");
      assertThat(app.log()).doesNotContain("Unrecognized");
    }
  }

  @Test
  void aMisspeltVariableStopsTheStartBeforeAnythingIsOpened() {
    try (App app = startWith("QUARKUS_WARREN_SHUTDOWN_TIMEOT=5s")) {
      assertThat(app.awaitExit()).isNotZero();
      assertThat(app.log())
          .contains(
              "QUARKUS_WARREN_SHUTDOWN_TIMEOT is not a setting",
              "did you mean QUARKUS_WARREN_SHUTDOWN_TIMEOUT?");
      assertThat(home).isEmptyDirectory();
    }
  }

  private App startWith(String variable) {
    return App.launch(
        home,
        Stream.concat(
                Stream.of("env", variable, "QUARKUS_WARREN_DIRECTORY=store"), App.java().stream())
            .toList());
  }
}
