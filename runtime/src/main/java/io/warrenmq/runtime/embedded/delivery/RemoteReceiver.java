package io.warrenmq.runtime.embedded.delivery;

/** A consumer in another process. Neither method may block. */
public interface RemoteReceiver {
  /** As the receiver of {@code Backend.subscribe}. */
  void accept(RemoteDelivery delivery);

  /** No more deliveries will come. The subscription must still be cancelled or closed. */
  void queueDeleted();
}
