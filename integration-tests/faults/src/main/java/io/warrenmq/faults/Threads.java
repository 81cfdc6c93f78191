package io.warrenmq.faults;

import java.util.concurrent.CountDownLatch;

/** Starts and blocks threads without checked exceptions. */
final class Threads {
  private Threads() {}

  static Thread start(String name, Runnable task) {
    Thread thread = new Thread(task, name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  static void sleep(long millis) {
    try {
      Thread.sleep(millis);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  static void await(CountDownLatch latch) {
    try {
      latch.await();
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Throws once it is interrupted. */
  static void hang() {
    sleep(Long.MAX_VALUE);
  }
}
