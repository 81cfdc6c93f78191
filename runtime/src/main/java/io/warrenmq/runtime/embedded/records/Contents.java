package io.warrenmq.runtime.embedded.records;

import io.warrenmq.runtime.backend.model.Envelope;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A stored message, decoded. The exchange and the envelope's routing key are those by which it came
 * into its present queue.
 *
 * @param exchange empty if it was sent straight to a queue
 * @param bodyBytes the body's length, also where the envelope has been left without it
 */
public record Contents(
    Envelope envelope, String exchange, @Nullable AmqpProperties amqpProperties, int bodyBytes) {
  static final byte[] NO_BODY = {};

  public Contents(Envelope envelope, String exchange, @Nullable AmqpProperties amqpProperties) {
    this(envelope, exchange, amqpProperties, envelope.body().length);
  }

  /** A copy without the body, so that an encoded message is not in memory twice. */
  public Contents withoutBody() {
    Envelope bare =
        new Envelope(NO_BODY, envelope.contentType(), envelope.routingKey(), envelope.metadata());
    return new Contents(bare, exchange, amqpProperties, bodyBytes);
  }

  public History.Route route() {
    return new History.Route(exchange, envelope.routingKey());
  }

  /** The routing keys besides the envelope's. */
  public List<String> moreKeys() {
    return amqpProperties == null ? List.of() : amqpProperties.moreKeys();
  }

  public int priority() {
    return amqpProperties == null ? envelope.metadata().getPriority() : amqpProperties.priority();
  }

  public @Nullable Duration ttl() {
    return amqpProperties == null
        ? envelope.metadata().getTtl().orElse(null)
        : amqpProperties.ttl();
  }
}
