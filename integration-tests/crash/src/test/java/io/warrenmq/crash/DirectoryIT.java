package io.warrenmq.crash;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DirectoryIT {
  @TempDir Path home;

  @Test
  void aSecondProcessOnOneDirectoryIsRefusedByItsNameAndTheFirstGoesOn() throws IOException {
    try (App first = App.start(home)) {
      first.run("send work before");

      try (App second = App.start(home)) {
        assertThat(second.awaitExit()).isNotZero();
        assertThat(second.log()).contains(home.toRealPath().resolve("store") + " is in use");
      }

      first.run("send work after");
      first.awaitEvents("ended", 2);
    }
  }

  @Test
  void theStoreStopsAndSaysWhyWhenItsDirectoryIsRemoved() throws Exception {
    try (App app = App.start(home)) {
      app.run("send work before");
      Path store = home.toRealPath().resolve("store");

      assertThat(new ProcessBuilder("rm", "-rf", store.toString()).start().waitFor()).isZero();

      app.until("the report", () -> app.log().contains("removed"));
      assertThat(app.ask("send work after")).contains("needs a restart", store.toString());
      app.terminate();
    }
  }

  @Test
  void aBackupIsRestoredByPointingTheDirectoryAtIt() {
    List<String> timers;
    try (App app = App.start(home)) {
      app.run("send timers before key=k delay=P1D");
      timers = app.browse("timers", "DELAYED");
      app.run("backup copy", "send timers after delay=P1D", "cancel timers k");
    }

    try (App restored = App.launch(home, App.java("quarkus.warren.directory=copy"))) {
      assertThat(restored.browse("timers", "DELAYED")).hasSize(1).isEqualTo(timers);
    }
  }

  @Test
  void theDefaultIsBelowTheWorkingDirectoryAndOnlyItsOwnerCanReadIt() throws IOException {
    assumeTrue(
        Set.of("ext4", "xfs", "btrfs", "zfs", "apfs").contains(Files.getFileStore(home).type()),
        "needs a disk that lasts");
    Path directory = home.toRealPath().resolve("data/warren");

    try (App app = App.launch(home, App.java())) {
      app.run("send work x");
      app.kill();

      assertThat(app.log()).contains("Warren keeps its messages in " + directory);
    }
    try (Stream<Path> files = Files.walk(directory)) {
      for (Path file : files.toList()) {
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
            .endsWith("------");
      }
    }
  }
}
