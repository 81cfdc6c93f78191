package io.warrenmq.runtime.embedded.loop;

import java.util.ArrayDeque;

/** The clocks, alarms, deferred steps and mailbox of the broker's thread. */
public final class Loop {
  public final Time time;
  public final Mailbox mailbox;
  public final Alarms wallAlarms;
  public final Alarms steadyAlarms;
  public final Alarms realAlarms;

  private final ArrayDeque<Runnable> steps = new ArrayDeque<>();
  private long now;
  private boolean expectsAnswer;
  private volatile boolean stopped;

  public Loop(Time time, Mailbox mailbox) {
    this.time = time;
    this.mailbox = mailbox;
    wallAlarms = new Alarms(time::wall);
    steadyAlarms = new Alarms(time::steady);
    realAlarms = new Alarms(time::real);
  }

  /** The wall clock, as last read. Never later than the true time, so nothing falls due early. */
  public long now() {
    return now;
  }

  /** Reads the wall clock. A delay must count from this, or it could end early. */
  public long freshNow() {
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

  public void ringAlarms() {
    wallAlarms.ringDue();
    steadyAlarms.ringDue();
    realAlarms.ringDue();
  }

  /** Until the next due time, expiry, end of a lease or rate-limited delivery, at the earliest. */
  public long microsToNextChange() {
    return Math.min(wallAlarms.microsToNext(), steadyAlarms.microsToNext());
  }

  /** Whether the last turn handed out a message whose outcome other messages wait for. */
  public boolean expectsAnswer() {
    return expectsAnswer;
  }

  public void setExpectsAnswer(boolean expects) {
    expectsAnswer = expects;
  }

  /** Any thread may call it. */
  public boolean isStopped() {
    return stopped;
  }

  public void stop() {
    stopped = true;
  }
}
