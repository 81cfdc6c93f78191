package io.warrenmq.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.quarkus.runtime.LaunchMode;
import io.quarkus.runtime.ShutdownContext;
import io.quarkus.runtime.StartupContext;
import io.warrenmq.runtime.embedded.BrokerSettings;
import io.warrenmq.runtime.embedded.EmbeddedBackend;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@DisabledOnOs(OS.WINDOWS)
class DataDirectoryTest {
  @TempDir Path volume;

  private static Path choose(String setting) {
    Launch production =
        new Launch(
            LaunchMode.NORMAL,
            Path.of(""),
            (ShutdownContext) new StartupContext().getValue(ShutdownContext.class.getName()));
    return DataDirectory.choose(Sources.of("directory=" + setting).start(), production);
  }

  @Test
  void aStoreWhoseNameKeptTheSettingsSpaceIsNotLeftBehind() throws IOException {
    Path spaced = volume.resolve("store ");
    EmbeddedBackend.open(spaced, BrokerSettings.defaults()).close();

    assertThatThrownBy(() -> choose(spaced.toString()))
        .hasMessageContainingAll("'" + spaced + "'", "Rename");

    Path renamed = Files.move(spaced, volume.resolve("store"));
    assertThat(choose(spaced.toString())).isEqualTo(renamed);
  }

  @Test
  void aVolumeThatTheUserMayNotWriteToIsNamedWithTheFix() throws IOException {
    Files.setPosixFilePermissions(volume, PosixFilePermissions.fromString("r-xr-xr-x"));
    assumeFalse(Files.isWritable(volume), "Root may write anywhere");

    assertThatThrownBy(() -> choose(volume.resolve("data").toString()))
        .hasMessageContainingAll("may not write to '" + volume + "'", "chown", "fs-group");
  }
}
