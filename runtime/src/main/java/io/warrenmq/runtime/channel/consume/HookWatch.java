package io.warrenmq.runtime.channel.consume;

import org.jspecify.annotations.Nullable;

/**
 * Times the application's code that works on a message outside its handler, where no lease covers
 * it. Such a hook is a deserializer, a converter, an interceptor or an ack function.
 */
public final class HookWatch {
  private static final long UNSEEN = Long.MIN_VALUE;

  private volatile @Nullable Thread thread;
  private volatile boolean awaitsResult;
  private volatile boolean interrupted;

  /** Set by the first check that finds the hook, so that entering one reads no clock. */
  private long sinceNanos = UNSEEN;

  public void enter() {
    sinceNanos = UNSEEN;
    thread = Thread.currentThread();
  }

  /** Does nothing unless this thread has entered. */
  public void leave() {
    if (Thread.currentThread().equals(thread)) {
      thread = null;
      if (interrupted) {
        synchronized (this) {
          interrupted = false;
          var unused = Thread.interrupted();
        }
      }
    }
  }

  /** For a converter, which may answer after it has returned. */
  void setAwaitsResult(boolean awaits) {
    awaitsResult = awaits;
  }

  boolean awaitsResult() {
    return awaitsResult;
  }

  /** Whether a thread is in a hook. */
  boolean isRunning() {
    return thread != null;
  }

  /** True if a hook has run for the limit since its timer started, which then starts again. */
  public boolean restartTimerIfExpired(long limitNanos, long nowNanos) {
    if (thread == null && !awaitsResult) {
      return false;
    }
    long since = sinceNanos;
    if (since != UNSEEN && nowNanos - since < limitNanos) {
      return false;
    }
    sinceNanos = nowNanos;
    return since != UNSEEN;
  }

  /** Returns the hook's stack trace, or null if no thread is in it. */
  public synchronized @Nullable Throwable interrupt() {
    interrupted = true;
    Thread held = thread;
    if (held == null) {
      interrupted = false;
      return null;
    }
    Throwable stack = stackOf("The converter, interceptor or callback", held);
    held.interrupt();
    return stack;
  }

  public static Throwable stackOf(String what, Thread thread) {
    Throwable stack = new Throwable(what + " stood here, on " + thread.getName());
    stack.setStackTrace(thread.getStackTrace());
    return stack;
  }
}
