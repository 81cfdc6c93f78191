package io.warrenmq.runtime.channel.consume;

import io.smallrye.reactive.messaging.PausableChannel;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Holds back every consumer of one channel, in this instance and until it restarts. */
public final class ChannelPause implements PausableChannel {
  private final Set<QueueSubscription> consumers = ConcurrentHashMap.newKeySet();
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
    consumers.forEach(QueueSubscription::signal);
  }

  void add(QueueSubscription consumer) {
    consumers.add(consumer);
  }

  void remove(QueueSubscription consumer) {
    consumers.remove(consumer);
  }
}
