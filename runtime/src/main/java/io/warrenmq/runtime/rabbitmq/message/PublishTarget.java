package io.warrenmq.runtime.rabbitmq.message;

import io.warrenmq.runtime.backend.model.Destination;
import org.jspecify.annotations.Nullable;

/**
 * Where a message is published to.
 *
 * @param optional whether it is dropped if no queue takes it, as on a fanout or a temporary queue
 * @param routingKey for an exchange, in place of the message's own
 */
public record PublishTarget(
    Destination destination, boolean optional, @Nullable String routingKey) {
  public static PublishTarget toQueue(String queue) {
    return new PublishTarget(Destination.queue(queue), false, null);
  }
}
