package io.warrenmq.runtime.rabbitmq.message;

import io.warrenmq.runtime.backend.model.Destination;
import org.jspecify.annotations.Nullable;

/**
 * Where a parcel is to go.
 *
 * @param optional whether it is dropped if nobody hears it, as on a fanout or a temporary queue
 * @param routingKey for an exchange, in place of the parcel's own
 */
public record PublishTarget(
    Destination destination, boolean optional, @Nullable String routingKey) {
  public static PublishTarget to(Destination destination) {
    return new PublishTarget(destination, false, null);
  }

  public static PublishTarget toQueue(String queue) {
    return to(Destination.queue(queue));
  }
}
