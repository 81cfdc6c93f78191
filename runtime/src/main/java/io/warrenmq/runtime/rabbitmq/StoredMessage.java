package io.warrenmq.runtime.rabbitmq;

import com.rabbitmq.client.AMQP.BasicProperties;
import io.warrenmq.runtime.backend.Destination;
import io.warrenmq.runtime.backend.Envelope;
import io.warrenmq.runtime.backend.MessageId;
import io.warrenmq.runtime.backend.Micros;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A message that another back end has kept, and that goes on with its id and its state.
 *
 * @param destination its queue, or the exchange that has yet to route it
 * @param attempts those spent
 * @param death set for a dead letter
 */
public record StoredMessage(
    Destination destination,
    MessageId id,
    Envelope envelope,
    Instant dueAt,
    int attempts,
    @Nullable String lastFailure,
    @Nullable Death death) {

  Parcel parcel() {
    BasicProperties properties = Parcels.properties(envelope, id);
    return new Parcel(
        id,
        WireFormat.withoutState(properties, id, false),
        envelope.body(),
        envelope.routingKey(),
        Micros.of(dueAt),
        envelope.metadata().getTtl().orElse(null),
        Parcel.FROM_DUE_TIME,
        attempts,
        lastFailure,
        death);
  }
}
