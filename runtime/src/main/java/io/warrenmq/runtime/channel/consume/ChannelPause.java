package io.warrenmq.runtime.channel.consume;

import io.smallrye.reactive.messaging.PausableChannel;

/** Holds back every subscription of one channel, in this instance and until it restarts. */
public final class ChannelPause implements PausableChannel {
  private final Runnable onResume;
  private volatile boolean paused;

  ChannelPause(boolean paused, Runnable onResume) {
    this.paused = paused;
    this.onResume = onResume;
  }

  @Override
  public boolean isPaused() {
    return paused;
  }

  @Override
  public void pause() {
    paused = true;
  }

  @Override
  public void resume() {
    paused = false;
    onResume.run();
  }
}
