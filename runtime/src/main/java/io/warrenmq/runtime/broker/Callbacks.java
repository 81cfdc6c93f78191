package io.warrenmq.runtime.broker;

import static io.warrenmq.runtime.broker.FaultLog.LOG;

/** Runs what a front end handed in. A fault there must not stop the store. */
final class Callbacks {

  private Callbacks() {}

  /** Returns whether it ended normally. */
  static boolean run(Runnable callback) {
    try {
      callback.run();
      return true;
    } catch (RuntimeException | LinkageError | AssertionError | StackOverflowError e) {
      LOG.error("A sender or a consumer failed to take a call from the broker", e);
      return false;
    }
  }
}
