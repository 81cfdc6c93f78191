package io.warrenmq.runtime.embedded.delivery;

import io.warrenmq.runtime.backend.Subscription;

/**
 * A subscription that can end without giving back what it has claimed. With bounded credit, it gets
 * about a megabyte after each {@link #request}, which may be for 0.
 */
public interface RemoteSubscription extends Subscription {
  void cancel();
}
