package io.warrenmq.runtime.admin;

import io.warrenmq.runtime.support.CallbackThread;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jboss.threads.EnhancedQueueExecutor;

/**
 * The threads that run replies. They are not the application's pool: all of its threads may be
 * waiting for these very replies.
 *
 * <p>While any reply waits, exactly one more worker is on its way. So a reply that blocks holds up
 * no other, and yet a burst of quick ones costs a few wake-ups rather than one each.
 */
final class ResultThreads implements Executor, AutoCloseable {
  private final Queue<Runnable> waiting = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean oneIsComing = new AtomicBoolean();
  private final AtomicInteger busy = new AtomicInteger();
  private final ExecutorService pool;

  ResultThreads() {
    pool =
        new EnhancedQueueExecutor.Builder()
            .setCorePoolSize(0)
            .setMaximumPoolSize(CallbackThread.MAX_THREADS)
            .setRegisterMBean(false)
            .setThreadFactory(CallbackThread.factory("warren-reply"))
            .build();
  }

  @Override
  public void execute(Runnable reply) {
    waiting.add(reply);
    callWorker();
  }

  private void callWorker() {
    if (!oneIsComing.get() && !waiting.isEmpty() && oneIsComing.compareAndSet(false, true)) {
      try {
        pool.execute(this::work);
      } catch (RejectedExecutionException stopping) {
        ForkJoinPool.commonPool().execute(this::work);
      } catch (Throwable noThread) {
        oneIsComing.set(false);
        throw noThread;
      }
    }
  }

  boolean areAllBusy() {
    return busy.get() >= CallbackThread.MAX_THREADS;
  }

  private void work() {
    oneIsComing.set(false);
    busy.incrementAndGet();
    try {
      runWaiting();
    } finally {
      busy.decrementAndGet();
    }
  }

  private void runWaiting() {
    for (Runnable reply = waiting.poll(); reply != null; reply = waiting.poll()) {
      callWorker();
      reply.run();
      // An interrupt that one reply left must not hit the next.
      Thread.interrupted();
    }
  }

  @Override
  public void close() {
    pool.shutdown();
  }
}
