package io.warrenmq.runtime.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.LongString;
import io.warrenmq.Limits;
import io.warrenmq.MessageTooLargeException;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.runtime.amqp091.Envelopes;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.backend.model.StoredMessage;
import io.warrenmq.runtime.support.Micros;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Makes the parcel for a send, or refuses the send. */
final class RabbitMessageFactory {
  private final StateHeaders stateHeaders;
  private final int maxMessageBytes;

  RabbitMessageFactory(StateHeaders stateHeaders, int maxMessageBytes) {
    this.stateHeaders = stateHeaders;
    this.maxMessageBytes = maxMessageBytes;
  }

  RabbitMessage of(Envelope envelope) {
    OutgoingMetadata metadata = envelope.metadata();
    checkSize(envelope);
    long now = RabbitMessage.nowMicros();
    MessageId id = stateHeaders.newId(now);
    Duration ttl = metadata.getTtl().orElse(null);
    long delay = delayMicros(metadata, now);
    BasicProperties properties = properties(envelope, id);
    Restrictions.check(metadata, properties);
    long due = delay > 0 || ttl != null ? now + delay : RabbitMessage.AT_ONCE;
    return new RabbitMessage(
        id,
        properties,
        envelope.body().clone(),
        envelope.routingKey(),
        due,
        ttl,
        RabbitMessage.FROM_DUE_TIME,
        0,
        null,
        null);
  }

  static BasicProperties properties(Envelope envelope, MessageId id) {
    return Envelopes.properties(envelope).expiration(null).messageId(id.toString()).build();
  }

  private void checkSize(Envelope envelope) {
    if (envelope.body().length > maxMessageBytes) {
      throw new MessageTooLargeException(
          "The message has %d bytes; quarkus.warren.max-message-size allows %d"
              .formatted(envelope.body().length, maxMessageBytes));
    }
  }

  private static long delayMicros(OutgoingMetadata metadata, long nowMicros) {
    Optional<Duration> delay =
        metadata
            .getDelay()
            .or(
                () ->
                    metadata
                        .getDeliveryTime()
                        .map(at -> Duration.between(Micros.toInstant(nowMicros), at)));
    return delay.isEmpty() ? 0 : Micros.of(Limits.checkDelay(delay.get()));
  }

  /** About as many bytes as the value takes in an AMQP table. */
  static long size(@Nullable Object value) {
    long typeAndLength = 5;
    if (value instanceof Map<?, ?> table) {
      return typeAndLength + size(table.keySet()) + size(table.values());
    }
    if (value instanceof Collection<?> items) {
      return typeAndLength + items.stream().mapToLong(RabbitMessageFactory::size).sum();
    }
    if (value instanceof byte[] bytes) {
      return typeAndLength + bytes.length;
    }
    if (value instanceof String || value instanceof LongString) {
      return typeAndLength + value.toString().getBytes(UTF_8).length;
    }
    return 1 + Long.BYTES;
  }

  static RabbitMessage adopted(StoredMessage message) {
    Envelope envelope = message.envelope();
    MessageId id = message.id();
    return new RabbitMessage(
        id,
        StateHeaders.withoutState(properties(envelope, id), id, false),
        envelope.body(),
        envelope.routingKey(),
        Micros.of(message.dueAt()),
        envelope.metadata().getTtl().orElse(null),
        RabbitMessage.FROM_DUE_TIME,
        message.attempts(),
        message.lastFailure(),
        message.death());
  }
}
