package io.warrenmq.runtime.config;

import io.quarkus.runtime.annotations.ConfigDocDefault;
import io.quarkus.runtime.annotations.ConfigDocMapKey;
import io.quarkus.runtime.annotations.ConfigPhase;
import io.quarkus.runtime.annotations.ConfigRoot;
import io.quarkus.runtime.configuration.MemorySize;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithConverter;
import io.smallrye.config.WithDefault;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Warren's run-time settings. */
@ConfigMapping(prefix = "quarkus.warren")
@ConfigRoot(phase = ConfigPhase.RUN_TIME)
public interface WarrenConfig {
  /**
   * Where messages are stored. In dev mode the default lies under the build directory, and a test
   * gets a fresh temporary one.
   */
  @ConfigDocDefault("data/warren")
  Optional<Path> directory();

  /** How long a graceful stop waits for running handlers. */
  @WithDefault("20s")
  @WithConverter(DurationSetting.class)
  Duration shutdownTimeout();

  /** The largest message that a send accepts. */
  @ConfigDocDefault("16M, or an eighth of a smaller heap")
  Optional<MemorySize> maxMessageSize();

  /** How much may be sent and not yet be stored. Past it, sends wait or fail. */
  @ConfigDocDefault("64M, or an eighth of a smaller heap")
  Optional<MemorySize> maxUnconfirmedBytes();

  /** How much heap the index of stored messages may take. Past it, sends fail. */
  @ConfigDocDefault("half the heap")
  Optional<MemorySize> maxIndexMemory();

  /** Disk space to leave free, beyond the room that Warren keeps to drain and compact. */
  @ConfigDocDefault("0")
  Optional<MemorySize> minFreeDisk();

  /**
   * Whether to start on a damaged store. The damaged file is copied aside and losses are logged.
   */
  @WithDefault("false")
  boolean salvage();

  /** The policy of every queue, where the queue has no setting of its own. */
  QueueConfig defaults();

  /** The policy of one queue. */
  @ConfigDocMapKey("queue-name")
  Map<String, QueueConfig> queues();

  /**
   * Queues that no channel uses and whose names are close to that of a channel's queue. Settings
   * that name such a queue are treated as a typo unless it is listed here.
   */
  Optional<List<String>> runTimeQueues();
}
