package io.warrenmq.runtime.admin;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jboss.threads.EnhancedQueueExecutor;

/**
 * The threads that run replies. They are not the application's pool: all of its threads may be
 * waiting for these very replies.
 *
 * <p>While any reply waits, exactly one more worker is on its way. So a reply that blocks holds up
 * no other, and yet a burst of quick ones costs a few wake-ups rather than one each.
 */
final class ReplyWorkers implements Executor, AutoCloseable {
  private static final int MAX_WORKERS = 200;

  private final Queue<Runnable> waiting = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean oneIsComing = new AtomicBoolean();
  private final ExecutorService pool;

  ReplyWorkers() {
    ClassLoader application = Thread.currentThread().getContextClassLoader();
    pool =
        new EnhancedQueueExecutor.Builder()
            .setCorePoolSize(0)
            .setMaximumPoolSize(MAX_WORKERS)
            .setRegisterMBean(false)
            .setThreadFactory(
                task -> {
                  Thread thread = new Thread(task, "warren-reply");
                  thread.setDaemon(true);
                  thread.setContextClassLoader(application);
                  return thread;
                })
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
      }
    }
  }

  private void work() {
    oneIsComing.set(false);
    for (Runnable reply = waiting.poll(); reply != null; reply = waiting.poll()) {
      callWorker();
      reply.run();
      // As a pool does between tasks, or one reply's interrupt would hit the next.
      Thread.interrupted();
    }
  }

  @Override
  public void close() {
    pool.shutdown();
  }
}
