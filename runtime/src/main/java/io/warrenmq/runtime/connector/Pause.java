package io.warrenmq.runtime.connector;

import io.smallrye.reactive.messaging.PausableChannel;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Holds back every consumer of one channel, in this instance and until it restarts. */
public final class Pause implements PausableChannel {
  private final Set<Consumer> consumers = ConcurrentHashMap.newKeySet();
  private volatile boolean paused;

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
    consumers.forEach(Consumer::signal);
  }

  void add(Consumer consumer) {
    consumers.add(consumer);
  }

  void remove(Consumer consumer) {
    consumers.remove(consumer);
  }
}
