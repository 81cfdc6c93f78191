package io.warrenmq.runtime.rabbitmq;

import io.warrenmq.runtime.backend.Destination;
import org.jspecify.annotations.Nullable;

/**
 * Where a parcel is to go.
 *
 * @param optional whether it is dropped if nobody hears it, as on a fanout or a temporary queue
 * @param routingKey for an exchange, in place of the parcel's own
 */
record Route(Destination destination, boolean optional, @Nullable String routingKey) {
  static Route to(Destination destination) {
    return new Route(destination, false, null);
  }

  static Route toQueue(String queue) {
    return to(Destination.queue(queue));
  }
}
