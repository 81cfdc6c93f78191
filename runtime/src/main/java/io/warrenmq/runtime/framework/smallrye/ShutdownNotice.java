package io.warrenmq.runtime.framework.smallrye;

import io.quarkus.arc.Arc;
import io.quarkus.arc.ArcContainer;
import io.quarkus.runtime.shutdown.ShutdownListener;

/**
 * Tells the channels that a stop has begun. The {@code ShutdownEvent} comes too late for that:
 * before it, the HTTP server waits for every event loop, even one that a hook blocks.
 */
public final class ShutdownNotice implements ShutdownListener {
  @Override
  public void preShutdown(ShutdownNotification notification) {
    try {
      ArcContainer container = Arc.container();
      if (container != null) {
        container.select(ChannelLifecycle.class).forEach(ChannelLifecycle::expectStop);
      }
    } finally {
      notification.done();
    }
  }
}
