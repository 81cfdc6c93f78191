package io.warrenmq.runtime;

import io.quarkus.runtime.LaunchMode;
import io.quarkus.runtime.ShutdownContext;
import java.nio.file.Path;

/** What only the build and the start know about this run of the application. */
public final class Launch {
  private final LaunchMode mode;
  private final Path buildDirectory;
  private final ShutdownContext shutdown;

  Launch(LaunchMode mode, Path buildDirectory, ShutdownContext shutdown) {
    this.mode = mode;
    this.buildDirectory = buildDirectory;
    this.shutdown = shutdown;
  }

  LaunchMode mode() {
    return mode;
  }

  /** Only dev mode has one. */
  Path buildDirectory() {
    return buildDirectory;
  }

  /**
   * Runs the task once every bean is destroyed, so that what they send as they stop is accepted,
   * and also if the start fails. Tasks run in the reverse of the order in which they came.
   */
  void atStop(Runnable task) {
    shutdown.addLastShutdownTask(task);
  }
}
