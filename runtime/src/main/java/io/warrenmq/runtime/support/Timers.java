package io.warrenmq.runtime.support;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * Runs a few short tasks later, on one thread. Repairs rely on it when the heap is full, which a
 * scheduled executor would not bear: starting a timer allocates nothing, the thread never dies, and
 * a task that throws is run again.
 */
public final class Timers implements AutoCloseable {
  private static final long IDLE = Long.MAX_VALUE;
  private static final long RETRY_MILLIS = 50;
  private static final long GIVE_UP_NANOS = SECONDS.toNanos(30);

  private final FatalError fatal;
  private final Set<Timer> timers = ConcurrentHashMap.newKeySet();
  private final long originNanos = System.nanoTime();
  private final Thread thread;
  private volatile boolean closed;

  public Timers(FatalError fatal) {
    this.fatal = fatal;
    thread = Daemons.named("warren-timer").newThread(this::run);
    thread.start();
  }

  /** The task must not block, and must be safe to run again after it has thrown. */
  public Timer create(Runnable task) {
    Timer timer = new Timer(task, true);
    timers.add(timer);
    return timer;
  }

  /** Runs the task once, after this long. */
  public Timer once(long delayMillis, Runnable task) {
    Timer timer = new Timer(task, false);
    timers.add(timer);
    timer.start(delayMillis);
    return timer;
  }

  private void run() {
    while (!closed) {
      long waitNanos;
      try {
        waitNanos = runDue();
      } catch (OutOfMemoryError e) {
        waitNanos = MILLISECONDS.toNanos(RETRY_MILLIS);
      }
      LockSupport.parkNanos(waitNanos);
    }
  }

  /** Returns the time until the next timer is due. */
  private long runDue() {
    long next = IDLE;
    for (Timer timer : timers) {
      if (timer.dueNanos.get() <= now()) {
        timer.fire();
      }
      next = Math.min(next, timer.dueNanos.get());
    }
    return next - now();
  }

  private long now() {
    return System.nanoTime() - originNanos;
  }

  @Override
  public void close() {
    closed = true;
    LockSupport.unpark(thread);
  }

  /** Runs its task once for each start. Any thread may call it. */
  public final class Timer {
    private final Runnable task;
    private final boolean reusable;
    private final AtomicLong dueNanos = new AtomicLong(IDLE);
    private long failingSinceNanos = IDLE;

    private Timer(Runnable task, boolean reusable) {
      this.task = task;
      this.reusable = reusable;
    }

    /** Does nothing if the timer is running already. */
    public void start(long delayMillis) {
      if (dueNanos.get() == IDLE
          && dueNanos.compareAndSet(IDLE, now() + MILLISECONDS.toNanos(delayMillis))) {
        LockSupport.unpark(thread);
      }
    }

    /** The timer cannot be started again. */
    public void discard() {
      timers.remove(this);
    }

    private void fire() {
      dueNanos.set(IDLE);
      try {
        task.run();
        failingSinceNanos = IDLE;
        if (!reusable) {
          discard();
        }
      } catch (Throwable error) {
        failingSinceNanos = Math.min(failingSinceNanos, now());
        if (now() - failingSinceNanos > GIVE_UP_NANOS) {
          fatal.record(error);
        }
        start(RETRY_MILLIS);
      }
    }
  }
}
