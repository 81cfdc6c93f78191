package io.warrenmq.crash;

import java.util.Random;

/** When to kill. Another seed, as {@code -Dseed=N}, tries other moments. */
final class Moments {
  private final Random random = new Random(Long.getLong("seed", 1));

  /** The pause is the point: it lets the kill land anywhere in the application's work. */
  void killWithin(App app, int millis) throws InterruptedException {
    Thread.sleep(random.nextInt(millis));
    app.kill();
  }
}
