package io.warrenmq.runtime.embedded.loop;

import static io.warrenmq.runtime.embedded.loop.FaultLog.LOG;

/**
 * Runs what a front end handed in. A fault there does not stop the store, unless the heap is full:
 * the callback may then have failed to tell a caller who waits, and only a stop tells them all.
 */
public final class Callbacks {

  private Callbacks() {}

  public static void run(Runnable callback) {
    try {
      callback.run();
    } catch (OutOfMemoryError e) {
      throw e;
    } catch (RuntimeException | Error e) {
      report(e);
    }
  }

  public static void report(Throwable fault) {
    LOG.error("A sender or a consumer failed to take a call from the broker", fault);
  }
}
