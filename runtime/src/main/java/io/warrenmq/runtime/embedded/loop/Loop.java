package io.warrenmq.runtime.embedded.loop;

import java.util.ArrayDeque;

/** The clocks, timers, deferred steps and mailbox of the broker's thread. */
public final class Loop {
  public final Time time;
  public final Mailbox mailbox;
  public final TimerQueue wallTimers;
  public final TimerQueue steadyTimers;
  public final TimerQueue realTimers;

  private final ArrayDeque<Runnable> steps = new ArrayDeque<>();
  private long now;
  private boolean expectsOutcome;
  private volatile boolean stopped;

  public Loop(Time time, Mailbox mailbox) {
    this.time = time;
    this.mailbox = mailbox;
    wallTimers = new TimerQueue(time::wall);
    steadyTimers = new TimerQueue(time::steady);
    realTimers = new TimerQueue(time::real);
  }

  /** The wall clock, as last read. Never later than the true time, so nothing falls due early. */
  public long now() {
    return now;
  }

  /**
   * Reads the wall clock and updates {@link #now}. A delay must count from this, or it could end
   * early.
   */
  public long refreshNow() {
    now = time.wall();
    return now;
  }

  /** Has the broker's thread run the action. Any thread may call it. */
  public void post(Runnable action) {
    mailbox.post(
        () -> {
          action.run();
          return true;
        });
  }

  /** Runs a step of some longer work in a later turn. */
  public void later(Runnable step) {
    steps.add(step);
  }

  public boolean hasSteps() {
    return !steps.isEmpty();
  }

  public void runSteps(int most) {
    for (int left = Math.min(steps.size(), most); left > 0; left--) {
      steps.removeFirst().run();
    }
  }

  public void fireDueTimers() {
    wallTimers.fireDue();
    steadyTimers.fireDue();
    realTimers.fireDue();
  }

  /** Until the next due time, expiry, end of a lease or rate-limited delivery, at the earliest. */
  public long microsToNextChange() {
    return Math.min(wallTimers.microsToNext(), steadyTimers.microsToNext());
  }

  /** Whether the last turn handed out a message whose outcome other messages wait for. */
  public boolean expectsOutcome() {
    return expectsOutcome;
  }

  public void setExpectsOutcome(boolean expects) {
    expectsOutcome = expects;
  }

  /** Any thread may call it. */
  public boolean isStopped() {
    return stopped;
  }

  public void stop() {
    stopped = true;
  }
}
