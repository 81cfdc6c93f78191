package io.warrenmq.faults;

import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;

/** Makes the shared worker pool reject tasks for a while. The pool must have a bounded queue. */
@Singleton
public class PoolFiller {
  private static final int FULL_MILLIS = 150;

  @Inject ExecutorService pool;

  /** Returns once the pool has rejected a task. */
  void fill() {
    CountDownLatch release = new CountDownLatch(1);
    topUp(release);
    Threads.start(
        "pool-filler",
        () -> {
          for (int i = 0; i < FULL_MILLIS / 2; i++) {
            Threads.sleep(2);
            topUp(release);
          }
          release.countDown();
        });
  }

  private void topUp(CountDownLatch release) {
    try {
      while (true) {
        pool.execute(() -> Threads.await(release));
      }
    } catch (RejectedExecutionException full) {
      // The rejection is the aim.
    }
  }
}
