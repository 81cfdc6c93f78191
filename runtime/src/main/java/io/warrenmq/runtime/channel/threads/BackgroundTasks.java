package io.warrenmq.runtime.channel.threads;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.smallrye.mutiny.subscription.Cancellable;
import io.warrenmq.runtime.support.CallbackThread;
import io.warrenmq.runtime.support.Daemons;
import io.warrenmq.runtime.support.FatalError;
import io.warrenmq.runtime.support.Timers;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import org.jboss.threads.EnhancedQueueExecutor;

/**
 * Runs what the back end's threads must not: an application's callbacks, and the channels' own
 * tasks. The threads are not the application's, since every worker may be a handler that waits for
 * such a callback.
 */
public final class BackgroundTasks implements Executor {
  private static final Duration IDLE = Duration.ofSeconds(10);

  private final FatalError fatal;
  private final Timers timers;
  private final ThreadPoolExecutor callbackThreads =
      new ThreadPoolExecutor(
          0,
          CallbackThread.MAX_THREADS,
          IDLE.toSeconds(),
          SECONDS,
          new SynchronousQueue<>(),
          CallbackThread.factory("warren-callbacks"),
          (task, pool) -> {
            throw new RejectedExecutionException(
                "All threads for ack functions and other callbacks of sends are blocked");
          });

  /** Apart from the callbacks' threads, all of which an application can block. */
  private final EnhancedQueueExecutor taskThreads =
      new EnhancedQueueExecutor.Builder()
          .setCorePoolSize(0)
          .setMaximumPoolSize(CallbackThread.MAX_THREADS)
          .setKeepAliveTime(IDLE)
          .setRegisterMBean(false)
          .setThreadFactory(Daemons.named("warren-tasks"))
          .build();

  public BackgroundTasks(Timers timers, FatalError fatal) {
    this.timers = timers;
    this.fatal = fatal;
  }

  public CallbackQueue newCallbackQueue() {
    return new CallbackQueue(callbackThreads, timers, fatal);
  }

  /** Runs a task that may take long. A channel depends on each, so one that throws is fatal. */
  @Override
  public void execute(Runnable task) {
    taskThreads.execute(() -> fatal.guard(task));
  }

  public Cancellable after(long delayMillis, Runnable task) {
    return timers.once(delayMillis, () -> execute(task))::discard;
  }

  /** For an error that nothing can repair. */
  public void fail(Throwable error) {
    fatal.record(error);
  }

  /** Lets idle threads end at once. The back end's last confirms still find one. */
  public void retire() {
    callbackThreads.setKeepAliveTime(1, MILLISECONDS);
    taskThreads.setKeepAliveTime(Duration.ofMillis(1));
    timers.close();
  }
}
