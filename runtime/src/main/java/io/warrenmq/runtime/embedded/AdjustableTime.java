package io.warrenmq.runtime.embedded;

import io.warrenmq.runtime.embedded.loop.Time;

/** The clock behind {@code TestClock}. It may outlive a broker, so that a live reload keeps it. */
public final class AdjustableTime implements Time {
  /** While frozen, the numbers are times; otherwise, offsets from the system's clocks. */
  private record Setting(boolean frozen, long wall, long steady) {}

  private volatile Setting setting = new Setting(false, 0, 0);

  @Override
  public long wall() {
    Setting now = setting;
    return now.frozen() ? now.wall() : SYSTEM.wall() + now.wall();
  }

  @Override
  public long steady() {
    Setting now = setting;
    return now.frozen() ? now.steady() : SYSTEM.steady() + now.steady();
  }

  @Override
  public boolean isFrozen() {
    return setting.frozen();
  }

  synchronized void freeze() {
    setting = new Setting(true, wall(), steady());
  }

  synchronized void resume() {
    if (isFrozen()) {
      setting = new Setting(false, wall() - SYSTEM.wall(), steady() - SYSTEM.steady());
    }
  }

  synchronized void advance(long micros) {
    Setting old = setting;
    setting = new Setting(old.frozen(), old.wall() + micros, old.steady() + micros);
  }

  synchronized void reset() {
    resume();
    setting = new Setting(false, 0, setting.steady());
  }
}
