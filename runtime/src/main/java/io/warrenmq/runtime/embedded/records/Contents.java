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
    Envelope envelope, String exchange, @Nullable AmqpProperties publication, int bodyBytes) {
  static final byte[] NO_BODY = {};

  public Contents(Envelope envelope, String exchange, @Nullable AmqpProperties publication) {
    this(envelope, exchange, publication, envelope.body().length);
  }

  /** The same with no body, so that one that has been encoded is not held twice. */
  public Contents cover() {
    Envelope bare =
        new Envelope(NO_BODY, envelope.contentType(), envelope.routingKey(), envelope.metadata());
    return new Contents(bare, exchange, publication, bodyBytes);
  }

  public History.Route route() {
    return new History.Route(exchange, envelope.routingKey());
  }

  /** The routing keys that count beside the envelope's. */
  public List<String> moreKeys() {
    return publication == null ? List.of() : publication.moreKeys();
  }

  public int priority() {
    return publication == null ? envelope.metadata().getPriority() : publication.priority();
  }

  public @Nullable Duration ttl() {
    return publication == null ? envelope.metadata().getTtl().orElse(null) : publication.ttl();
  }
}
