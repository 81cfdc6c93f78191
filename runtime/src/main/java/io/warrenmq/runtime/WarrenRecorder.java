package io.warrenmq.runtime;

import io.quarkus.arc.Arc;
import io.quarkus.runtime.LaunchMode;
import io.quarkus.runtime.RuntimeValue;
import io.quarkus.runtime.ShutdownContext;
import io.quarkus.runtime.annotations.Recorder;
import io.smallrye.config.SmallRyeConfig;
import io.warrenmq.runtime.backend.Backend;
import io.warrenmq.runtime.config.BackendConfig;
import io.warrenmq.runtime.config.WarrenConfig;
import java.nio.file.Path;
import java.util.List;
import org.eclipse.microprofile.config.ConfigProvider;

/** What Warren does while the application starts. */
@Recorder
public class WarrenRecorder {
  private final RuntimeValue<WarrenConfig> config;

  public WarrenRecorder(RuntimeValue<WarrenConfig> config) {
    this.config = config;
  }

  public void checkSettings(List<String> knownKeys) {
    SmallRyeConfig all = ConfigProvider.getConfig().unwrap(SmallRyeConfig.class);
    Settings.check(all, config.getValue(), knownKeys);
    RabbitMqSettings.check(all, config.getValue(), all.getConfigMapping(BackendConfig.class));
  }

  public RuntimeValue<Launch> launch(
      LaunchMode mode, String buildDirectory, ShutdownContext shutdown) {
    return new RuntimeValue<>(new Launch(mode, Path.of(buildDirectory), shutdown));
  }

  public void openBackend() {
    Arc.requireContainer().select(Backend.class).get();
  }
}
