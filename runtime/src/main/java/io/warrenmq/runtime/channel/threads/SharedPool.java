package io.warrenmq.runtime.channel.threads;

import io.vertx.core.Context;
import io.vertx.core.Future;
import io.warrenmq.runtime.support.FatalError;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs blocking handlers on the application's shared worker pool, and leaves half of that pool to
 * all else. Past that half, channels take turns. Each channel can always run one handler, so that
 * handlers which wait for each other go on.
 */
public final class SharedPool {
  private record Channel(String method, String queue) {}

  private final int share;
  private final PoolRetries retries;
  private final FatalError fatal;

  // Guarded by this.
  private final Map<Channel, ChannelTasks> active = new HashMap<>();
  private final Queue<ChannelTasks> withWaitingTasks = new ArrayDeque<>();
  private int running;

  public SharedPool(int poolThreads, PoolRetries retries, FatalError fatal) {
    this.share = poolThreads / 2;
    this.retries = retries;
    this.fatal = fatal;
  }

  public void execute(String method, String queue, Context context, Runnable work) {
    Task task;
    synchronized (this) {
      ChannelTasks channel = active.computeIfAbsent(new Channel(method, queue), ChannelTasks::new);
      task = new Task(channel, context, work);
      if (channel.running > 0 && running >= share) {
        if (channel.waiting.isEmpty()) {
          withWaitingTasks.add(channel);
        }
        channel.waiting.add(task);
        return;
      }
      channel.running++;
      running++;
    }
    retries.submit(task);
  }

  /** Returns the task that takes the ended one's place. */
  private synchronized @Nullable Task ended(ChannelTasks channel) {
    channel.running--;
    running--;
    ChannelTasks next = null;
    if (channel.running == 0 && channel.waiting.isEmpty()) {
      active.remove(channel.id);
    }
    if (channel.running == 0 && withWaitingTasks.remove(channel)) {
      next = channel;
    } else if (running < share) {
      next = withWaitingTasks.poll();
    }
    if (next == null) {
      return null;
    }
    Task task = next.waiting.poll();
    if (!next.waiting.isEmpty()) {
      withWaitingTasks.add(next);
    }
    if (task != null) {
      next.running++;
      running++;
    }
    return task;
  }

  private static final class ChannelTasks {
    final Channel id;
    final Queue<Task> waiting = new ArrayDeque<>(0);
    int running;

    ChannelTasks(Channel id) {
      this.id = id;
    }
  }

  private final class Task implements PoolRetries.Submission, Callable<Boolean> {
    private final ChannelTasks channel;
    private final Context context;
    private final Runnable work;
    private final AtomicBoolean started = new AtomicBoolean();

    Task(ChannelTasks channel, Context context, Runnable work) {
      this.channel = channel;
      this.context = context;
      this.work = work;
    }

    /**
     * If the pool rejects the task, the future has failed by the time {@code executeBlocking}
     * returns. So it needs no listener, which would wake an event loop for every task.
     */
    @Override
    public void submit(Consumer<Throwable> onRejection) {
      Future<Boolean> result = context.executeBlocking(this, false);
      if (result.failed()) {
        onRejection.accept(result.cause());
      }
    }

    @Override
    public Boolean call() {
      // A pool that throws may still have queued the task, and then gets it twice.
      if (started.getAndSet(true)) {
        return false;
      }
      try {
        work.run();
        Task next = ended(channel);
        if (next != null) {
          retries.submit(next);
        }
      } catch (Throwable error) {
        fatal.record(error);
      }
      return true;
    }
  }
}
