package io.warrenmq.runtime.embedded.loop;

import java.util.Comparator;
import java.util.TreeSet;
import java.util.function.LongSupplier;

/** Timers on one clock. A timer may fire early, so its task must check the time. */
public final class TimerQueue {
  public static final long NEVER = Long.MAX_VALUE;

  private final LongSupplier clock;
  private final TreeSet<Timer> pending =
      new TreeSet<>(Comparator.<Timer>comparingLong(a -> a.at).thenComparingLong(a -> a.order));
  private long created;

  TimerQueue(LongSupplier clock) {
    this.clock = clock;
  }

  public Timer create(Runnable task) {
    return new Timer(task, created++);
  }

  void fireDue() {
    long now = pending.isEmpty() ? 0 : clock.getAsLong();
    while (!pending.isEmpty() && pending.first().at <= now) {
      Timer timer = pending.first();
      timer.cancel();
      timer.task.run();
    }
  }

  /** Zero if one is due, and {@link #NEVER} if none is set. */
  public long microsToNext() {
    return pending.isEmpty() ? NEVER : Math.max(0, pending.first().at - clock.getAsLong());
  }

  public final class Timer {
    private final Runnable task;
    private final long order;
    private long at = NEVER;

    private Timer(Runnable task, long order) {
      this.task = task;
      this.order = order;
    }

    /** Has the timer fire at this time, unless it is set for an earlier one. */
    public void fireBy(long time) {
      if (time < at) {
        cancel();
        at = time;
        pending.add(this);
      }
    }

    /** Does nothing if the timer is already set. */
    public void fireIn(long micros) {
      if (at == NEVER) {
        fireBy(clock.getAsLong() + micros);
      }
    }

    public void cancel() {
      if (at != NEVER) {
        pending.remove(this);
        at = NEVER;
      }
    }
  }
}
