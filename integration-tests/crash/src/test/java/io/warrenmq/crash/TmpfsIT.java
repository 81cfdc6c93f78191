package io.warrenmq.crash;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the application on a small tmpfs that only its process sees, and that goes with it. */
class TmpfsIT {
  private static final int MEGABYTES = 256;

  @TempDir Path home;

  @BeforeEach
  void needsLeaveToMount() {
    boolean allowed;
    try (App probe = onTmpfs(List.of("true"))) {
      allowed = probe.awaitExit() == 0;
    } catch (UncheckedIOException noUnshare) {
      allowed = false;
    }
    assumeTrue(allowed, "needs Linux, and leave to make a user namespace");
  }

  @Test
  void theDefaultDirectoryIsRefusedThere() {
    try (App app = onTmpfs(App.java())) {
      assertThat(app.awaitExit()).isNotZero();
      assertThat(app.log())
          .contains("lies on tmpfs", "Mount a persistent volume", "quarkus.warren.directory");
    }
  }

  @Test
  void aFullDiskRefusesSendsWhileAcksGoOnAndSendsResumeOnceThereIsRoom() throws IOException {
    try (App app = onTmpfs(App.java("quarkus.warren.directory=store"))) {
      app.run("pause churn", "send timers precious delay=P365D");
      String filled = app.ask("fill");
      assertThat(filled).contains("BrokerFullException", "disk");
      int stored = Integer.parseInt(filled.substring(0, filled.indexOf(' ')));
      assertThat(stored).isGreaterThan(100);

      Path ballast = Path.of("/proc/" + app.pid() + "/cwd/ballast");
      assertThatThrownBy(() -> writeWithoutEnd(ballast)).isInstanceOf(IOException.class);
      assertThat(app.ask("fill")).startsWith("0 ").contains("BrokerFullException");
      app.run("resume churn");
      app.awaitStats("churn", App.EMPTY);
      assertThat(app.events("discarded")).hasSize(stored);

      Files.delete(ballast);
      app.until("a send to be accepted", () -> !app.ask("send work again").startsWith("failed"));
      app.awaitEvents("ended", 1);
      assertThat(app.browse("timers", "DELAYED"))
          .singleElement()
          .asString()
          .startsWith("precious ");
    }
  }

  @Test
  void aDiskThatAnotherProgramFillsOnlyRefusesSendsUntilItIsFreed() throws IOException {
    try (App app = onTmpfs(App.java("quarkus.warren.directory=store"))) {
      app.run("pause churn");
      Path ballast = Path.of("/proc/" + app.pid() + "/cwd/ballast");
      assertThatThrownBy(() -> writeWithoutEnd(ballast)).isInstanceOf(IOException.class);

      assertThat(app.ask("fill")).contains("BrokerFullException");
      app.run("resume churn");
      app.awaitStats("churn", App.EMPTY);

      Files.delete(ballast);
      app.run("pause churn");
      app.until("large sends to be accepted", () -> app.ask("fill").matches("\\d{2,} .*"));
    }
  }

  /** Bounded all the same, in case the path is not on the tmpfs. */
  private static void writeWithoutEnd(Path file) throws IOException {
    try (OutputStream out = Files.newOutputStream(file)) {
      for (int page = 0; page <= MEGABYTES * 256; page++) {
        out.write(new byte[4096]);
      }
    }
  }

  private App onTmpfs(List<String> command) {
    String mountThenRun =
        "mount -t tmpfs -o size=%dm tmpfs \"$0\" && cd \"$0\" && exec \"$@\"".formatted(MEGABYTES);
    return App.launch(
        home,
        Stream.concat(
                Stream.of(
                    "unshare",
                    "--map-root-user",
                    "--mount",
                    "sh",
                    "-c",
                    mountThenRun,
                    home.toString()),
                command.stream())
            .toList());
  }
}
