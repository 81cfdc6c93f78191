package io.warrenmq.runtime.embedded.delivery;

import io.warrenmq.runtime.backend.Subscription;

/**
 * A subscription that can also be cancelled, which leaves its claimed deliveries open. With bounded
 * credit, it gets at most about a megabyte after each {@link #request}; request 0 to get more.
 */
public interface RemoteSubscription extends Subscription {
  void cancel();
}
