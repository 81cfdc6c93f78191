package io.warrenmq.runtime.rabbitmq;

import io.warrenmq.runtime.support.FatalError;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jboss.logging.Logger;

/** Runs a task ten times a second on a thread of its own, whatever the task throws. */
final class Ticker {
  private static final Logger LOG = Logger.getLogger(Ticker.class);
  private static final long PERIOD_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  private final Runnable task;
  private final FatalError fatal;
  private volatile boolean stopped;

  Ticker(Runnable task, FatalError fatal) {
    this.task = task;
    this.fatal = fatal;
  }

  void start() {
    ReconnectingConnection.daemon("warren-rabbitmq-timer", this::run).start();
  }

  void stop() {
    stopped = true;
  }

  private void run() {
    while (!stopped) {
      try {
        LockSupport.parkNanos(PERIOD_NANOS);
        tick();
      } catch (Throwable e) {
        fatal.record(e);
      }
    }
  }

  private void tick() {
    try {
      task.run();
    } catch (RuntimeException e) {
      LOG.error("A callback failed on Warren's timer", e);
    }
  }
}
