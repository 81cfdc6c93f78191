package io.warrenmq.runtime.connector;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.smallrye.mutiny.subscription.Cancellable;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Runs what the back end's threads must not: an application's callbacks, and timers. The threads
 * are the connector's own, since every worker may be a handler that waits for such a callback.
 *
 * <p>Callbacks run in order on one thread, which wakes once for a batch. If one blocks, another
 * thread takes over the rest.
 */
final class Background implements Executor {
  private static final Logger LOG = Logger.getLogger(Background.class);
  private static final long STALL_MILLIS = 20;
  private static final long IDLE_SECONDS = 10;

  private final Queue<Runnable> callbacks = new ConcurrentLinkedQueue<>();
  private final AtomicReference<@Nullable Turn> turn = new AtomicReference<>();
  private final AtomicBoolean watching = new AtomicBoolean();
  private final ThreadPoolExecutor pool =
      new ThreadPoolExecutor(
          0,
          Integer.MAX_VALUE,
          IDLE_SECONDS,
          SECONDS,
          new SynchronousQueue<>(),
          threads("callbacks"));
  private final ScheduledThreadPoolExecutor timer =
      new ScheduledThreadPoolExecutor(1, threads("timer"));

  Background() {
    timer.setKeepAliveTime(IDLE_SECONDS, SECONDS);
    timer.allowCoreThreadTimeOut(true);
    timer.setRemoveOnCancelPolicy(true);
  }

  private static ThreadFactory threads(String job) {
    ClassLoader application = Thread.currentThread().getContextClassLoader();
    return task -> {
      Thread thread = new Thread(null, task, "warren-" + job, 0, false);
      thread.setDaemon(true);
      thread.setContextClassLoader(application);
      return thread;
    };
  }

  @Override
  public void execute(Runnable callback) {
    callbacks.add(callback);
    if (turn.get() != null || !takeOver(null)) {
      watch();
    }
  }

  /** Runs a task that may take long, beside the callbacks. */
  void fork(Runnable task) {
    pool.execute(() -> runLogged(task));
  }

  Cancellable after(long delayMillis, Runnable task) {
    Future<?> scheduled = timer.schedule(() -> fork(task), delayMillis, MILLISECONDS);
    return () -> scheduled.cancel(false);
  }

  /** Lets idle threads end at once. The back end's last confirms still find one. */
  void retire() {
    pool.setKeepAliveTime(1, MILLISECONDS);
    timer.setKeepAliveTime(1, MILLISECONDS);
  }

  private boolean takeOver(@Nullable Turn from) {
    Turn next = new Turn();
    if (!turn.compareAndSet(from, next)) {
      return false;
    }
    pool.execute(next);
    return true;
  }

  private void watch() {
    if (!watching.get() && watching.compareAndSet(false, true)) {
      Runnable first = callbacks.peek();
      var unused = timer.schedule(() -> checkProgress(first), STALL_MILLIS, MILLISECONDS);
    }
  }

  private void checkProgress(@Nullable Runnable firstBefore) {
    watching.set(false);
    Runnable first = callbacks.peek();
    if (first != null) {
      if (first.equals(firstBefore)) {
        takeOver(turn.get());
      }
      watch();
    }
  }

  private static void runLogged(Runnable task) {
    try {
      task.run();
    } catch (Throwable failure) {
      LOG.error("A callback failed", failure);
    }
  }

  private final class Turn implements Runnable {
    @Override
    public void run() {
      while (turn.get() == this) {
        Runnable callback = callbacks.poll();
        if (callback != null) {
          runLogged(callback);
        } else if (turn.compareAndSet(this, null) && !callbacks.isEmpty()) {
          turn.compareAndSet(null, this);
        }
      }
    }
  }
}
