package io.warrenmq.runtime.listener;

import org.jboss.logging.Logger;

/** Runs a check every second on a thread of its own, which outlives any failure of the check. */
final class Watchdog implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(Listener.class);
  private static final long PERIOD_MILLIS = 1000;

  private final Thread thread;
  private volatile boolean closed;

  Watchdog(String name, Runnable check) {
    thread = new Thread(null, () -> watch(check), name, 0, false);
    thread.setDaemon(true);
  }

  void start() {
    thread.start();
  }

  private void watch(Runnable check) {
    Throwable failure = null;
    while (!closed) {
      try {
        Thread.sleep(PERIOD_MILLIS);
        // Logged a round late and inside the try, since logging can fail for want of memory too.
        if (failure != null) {
          LOG.error("A check of a listener failed", failure);
          failure = null;
        }
        check.run();
      } catch (InterruptedException e) {
        // The loop's condition tells whether the interrupt came from close().
      } catch (RuntimeException | Error e) {
        failure = e;
      }
    }
  }

  @Override
  public void close() {
    closed = true;
    thread.interrupt();
  }
}
