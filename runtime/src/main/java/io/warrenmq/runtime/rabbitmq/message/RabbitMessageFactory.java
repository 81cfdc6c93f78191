package io.warrenmq.runtime.rabbitmq.message;

import com.rabbitmq.client.AMQP.BasicProperties;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.runtime.amqp091.Envelopes;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.backend.model.StoredMessage;
import io.warrenmq.runtime.backend.policy.Expiry;
import io.warrenmq.runtime.backend.policy.SendRules;
import io.warrenmq.runtime.support.Micros;
import java.time.Duration;

/** Checks a send, and makes its message. */
public final class RabbitMessageFactory {
  private final StateHeaders stateHeaders;
  private final int maxMessageBytes;

  public RabbitMessageFactory(StateHeaders stateHeaders, int maxMessageBytes) {
    this.stateHeaders = stateHeaders;
    this.maxMessageBytes = maxMessageBytes;
  }

  public RabbitMessage of(Destination destination, Envelope envelope) {
    OutgoingMetadata metadata = envelope.metadata();
    SendRules.checkBodySize(destination, envelope, maxMessageBytes);
    long now = RabbitMessage.nowMicros();
    MessageId id = stateHeaders.newId(now);
    Duration ttl = metadata.getTtl().orElse(null);
    long due = SendRules.dueMicros(metadata, now);
    BasicProperties properties = properties(envelope, id);
    Restrictions.check(metadata, properties);

    return new RabbitMessage(
        id,
        properties,
        envelope.body().clone(),
        envelope.routingKey(),
        due > now || ttl != null ? due : RabbitMessage.AT_ONCE,
        ttl,
        Expiry.FROM_DUE_TIME,
        0,
        null,
        null);
  }

  private static BasicProperties properties(Envelope envelope, MessageId id) {
    return Envelopes.properties(envelope).expiration(null).messageId(id.toString()).build();
  }

  public static RabbitMessage adopted(StoredMessage message) {
    Envelope envelope = message.envelope();
    MessageId id = message.id();
    return new RabbitMessage(
        id,
        StateHeaders.withoutState(properties(envelope, id), id, false),
        envelope.body(),
        envelope.routingKey(),
        Micros.of(message.dueAt()),
        envelope.metadata().getTtl().orElse(null),
        Expiry.FROM_DUE_TIME,
        message.attempts(),
        message.lastFailure(),
        message.death());
  }
}
