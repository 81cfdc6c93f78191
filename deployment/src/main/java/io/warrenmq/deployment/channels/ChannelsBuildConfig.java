package io.warrenmq.deployment.channels;

import io.quarkus.runtime.annotations.ConfigPhase;
import io.quarkus.runtime.annotations.ConfigRoot;
import io.smallrye.config.ConfigMapping;
import java.util.List;
import java.util.Optional;

/** The settings that decide the wiring. */
@ConfigRoot(phase = ConfigPhase.BUILD_TIME)
@ConfigMapping(prefix = "quarkus.warren")
public interface ChannelsBuildConfig {
  /**
   * The channels that stay in memory although they name no connector, or {@code *} for all. They
   * are neither stored nor retried, and cannot delay a message.
   */
  Optional<List<String>> inMemoryChannels();
}
