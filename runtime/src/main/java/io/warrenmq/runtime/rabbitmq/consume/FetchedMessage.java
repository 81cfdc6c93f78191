package io.warrenmq.runtime.rabbitmq.consume;

import com.rabbitmq.client.AMQP.BasicProperties;
import io.warrenmq.runtime.backend.dispatch.Fetched;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.rabbitmq.connection.ContentHeaders;
import io.warrenmq.runtime.rabbitmq.message.RabbitMessage;
import io.warrenmq.runtime.rabbitmq.message.StateHeaders;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A message that RabbitMQ has delivered, and that is not yet settled.
 *
 * @param queue where it was fetched from
 * @param delivery the exchange and the routing key by which it came
 * @param properties as they came, with Warren's and RabbitMQ's own headers
 * @param returns how often RabbitMQ has had to take it back
 */
public record FetchedMessage(
    RabbitMessage message,
    String queue,
    com.rabbitmq.client.Envelope delivery,
    BasicProperties properties,
    long returns,
    ConsumerChannel.AckHandle ackHandle)
    implements Fetched {
  public boolean isUnreadable() {
    return ContentHeaders.isUnreadable(properties);
  }

  @Override
  public MessageId id() {
    return message.id();
  }

  @Override
  public int attempts() {
    return message.attempts();
  }

  @Override
  public long dueMicros() {
    return message.dueOrSentMicros();
  }

  @Override
  public long expiresAtMicros(@Nullable Duration queueTtl) {
    return message.expiresAtMicros(queueTtl);
  }

  @Override
  public Envelope envelope() {
    return StateHeaders.envelope(message);
  }

  @Override
  public @Nullable String lastFailure() {
    return message.lastFailure();
  }

  @Override
  public boolean isHeld() {
    return ackHandle.isValid();
  }
}
