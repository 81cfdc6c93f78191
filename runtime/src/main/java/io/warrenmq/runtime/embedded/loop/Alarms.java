package io.warrenmq.runtime.embedded.loop;

import java.util.Comparator;
import java.util.TreeSet;
import java.util.function.LongSupplier;

/** Timers on one clock. An alarm may ring early, so its task must check the time. */
public final class Alarms {
  public static final long NEVER = Long.MAX_VALUE;

  private final LongSupplier clock;
  private final TreeSet<Alarm> pending =
      new TreeSet<>(Comparator.<Alarm>comparingLong(a -> a.at).thenComparingLong(a -> a.order));
  private long made;

  Alarms(LongSupplier clock) {
    this.clock = clock;
  }

  public Alarm create(Runnable ring) {
    return new Alarm(ring, made++);
  }

  void ringDue() {
    long now = pending.isEmpty() ? 0 : clock.getAsLong();
    while (!pending.isEmpty() && pending.first().at <= now) {
      Alarm alarm = pending.first();
      alarm.cancel();
      alarm.ring.run();
    }
  }

  /** Zero if one is due, and {@link #NEVER} if none is set. */
  public long microsToNext() {
    return pending.isEmpty() ? NEVER : Math.max(0, pending.first().at - clock.getAsLong());
  }

  public final class Alarm {
    private final Runnable ring;
    private final long order;
    private long at = NEVER;

    private Alarm(Runnable ring, long order) {
      this.ring = ring;
      this.order = order;
    }

    public void ringBy(long time) {
      if (time < at) {
        cancel();
        at = time;
        pending.add(this);
      }
    }

    /** Does nothing if the alarm is already set. */
    public void ringIn(long micros) {
      if (at == NEVER) {
        ringBy(clock.getAsLong() + micros);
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
