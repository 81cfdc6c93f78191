package io.warrenmq.runtime.embedded.loop;

import static io.warrenmq.runtime.embedded.loop.FaultLog.LOG;

/**
 * Runs a caller's callback on the broker's thread. An exception is only logged, but a full heap
 * stops the store: the callback may have failed to wake a caller, and only a stop fails all
 * callers.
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
