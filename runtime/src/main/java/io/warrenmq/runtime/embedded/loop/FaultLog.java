package io.warrenmq.runtime.embedded.loop;

import static io.warrenmq.runtime.embedded.loop.FaultLog.LOG;

import org.jboss.logging.Logger;

/** The broker's one log category. */
public final class FaultLog {
  public static final Logger LOG = Logger.getLogger("io.warrenmq.runtime.embedded.EmbeddedBackend");
  public static final String STOPPED = "Warren's store has stopped, and needs a restart";

  private FaultLog() {}

  /** Call at the start: a class that is first used while the heap is full stays unusable. */
  public static void load() {}

  public static void logStop(String reason, Throwable cause) {
    if (cause instanceof Error) {
      // The logger would swallow an OutOfMemoryError. This throws it, so the caller retries.
      System.err.println(reason);
    }
    LOG.fatal(reason, cause);
  }
}
