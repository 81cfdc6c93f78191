package io.warrenmq.runtime.channel.threads;

import io.warrenmq.runtime.support.FatalError;
import io.warrenmq.runtime.support.Timers;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Runs the callbacks of one channel's sends in order, on one thread that wakes once for a batch. If
 * a callback blocks, another thread takes over the rest.
 */
public final class CallbackQueue implements Executor {
  private static final Logger LOG = Logger.getLogger(CallbackQueue.class);
  private static final long STALL_MILLIS = 20;

  private final Executor threads;
  private final FatalError fatal;
  private final Timers.Timer stallCheck;
  private final Queue<Runnable> callbacks = new ConcurrentLinkedQueue<>();
  private final AtomicReference<@Nullable Turn> turn = new AtomicReference<>();

  /** For the timer's thread. */
  private @Nullable Runnable firstAtLastCheck;

  CallbackQueue(Executor threads, Timers timers, FatalError fatal) {
    this.threads = threads;
    this.fatal = fatal;
    this.stallCheck = timers.create(this::checkProgress);
  }

  /** The callback guards what it runs of the application, by {@link #runLogged}. */
  @Override
  public void execute(Runnable callback) {
    callbacks.add(callback);
    boolean taken = false;
    try {
      taken = turn.get() == null && takeOver(null);
    } catch (RejectedExecutionException | OutOfMemoryError noThread) {
      // The stall check tries again.
    }
    if (!taken) {
      stallCheck.start(STALL_MILLIS);
    }
  }

  /** Runs an application's code, whose failure must not harm the channel. */
  public static void runLogged(Runnable applicationCode) {
    try {
      applicationCode.run();
    } catch (Throwable failure) {
      LOG.error("A callback failed", failure);
    }
  }

  private boolean takeOver(@Nullable Turn from) {
    Turn next = new Turn();
    if (!turn.compareAndSet(from, next)) {
      return false;
    }
    threads.execute(next);
    return true;
  }

  /** While no thread is free this throws, and the timer repeats it or gives up. */
  private void checkProgress() {
    Runnable first = callbacks.peek();
    if (first != null) {
      if (first.equals(firstAtLastCheck)) {
        takeOver(turn.get());
      }
      stallCheck.start(STALL_MILLIS);
    }
    firstAtLastCheck = first;
  }

  private final class Turn implements Runnable {
    @Override
    public void run() {
      while (turn.get() == this) {
        Runnable callback = callbacks.poll();
        if (callback != null) {
          fatal.guard(callback);
          // An interrupt that one callback left must not hit the next.
          var unused = Thread.interrupted();
        } else if (turn.compareAndSet(this, null) && !callbacks.isEmpty()) {
          turn.compareAndSet(null, this);
        }
      }
    }
  }
}
