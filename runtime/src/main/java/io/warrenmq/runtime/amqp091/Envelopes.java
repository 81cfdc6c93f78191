package io.warrenmq.runtime.amqp091;

import com.rabbitmq.client.AMQP.BasicProperties;
import io.warrenmq.InvalidValueException;
import io.warrenmq.Limits;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.support.Micros;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An envelope as the properties of a message: content type, correlation id, priority, TTL and
 * headers. Keys, groups and delays have no property, and are the caller's to carry.
 */
public final class Envelopes {
  public static final int PERSISTENT = 2;

  /** The longest TTL that RabbitMQ takes, which is ten years without their leap days. */
  public static final long MAX_TTL_MILLIS = Duration.ofDays(3650).toMillis();

  private Envelopes() {}

  /** The properties of a persistent message. The caller may add more, such as the id. */
  public static BasicProperties.Builder properties(Envelope envelope) {
    OutgoingMetadata metadata = envelope.metadata();
    return new BasicProperties.Builder()
        .deliveryMode(PERSISTENT)
        .contentType(envelope.contentType())
        .correlationId(metadata.getCorrelationId().orElse(null))
        .priority(metadata.getPriority() == 0 ? null : metadata.getPriority())
        .expiration(metadata.getTtl().map(ttl -> Long.toString(ttlMillis(ttl))).orElse(null))
        .headers(metadata.getHeaders().isEmpty() ? null : Tables.write(metadata.getHeaders()));
  }

  /** Rounded up, and from zero to the most that RabbitMQ takes. */
  public static long ttlMillis(Duration ttl) {
    long millis = (Micros.of(ttl) + Micros.MILLISECOND - 1) / Micros.MILLISECOND;
    return Math.max(0, Math.min(MAX_TTL_MILLIS, millis));
  }

  /** Empty if there is no {@code expiration}, or it is no count of milliseconds. */
  public static Optional<Duration> ttl(BasicProperties properties) {
    return Optional.ofNullable(properties.getExpiration())
        .filter(text -> text.matches("[0-9]{1,18}"))
        .map(text -> Duration.ofMillis(Math.min(MAX_TTL_MILLIS, Long.parseLong(text))));
  }

  /**
   * The envelope of any message. It never fails: a priority over 9 counts as 9, and what metadata
   * cannot hold, such as a header with no name or a TTL of zero, is left out.
   */
  public static Envelope envelope(BasicProperties properties, String routingKey, byte[] body) {
    OutgoingMetadata.Builder metadata = OutgoingMetadata.builder();
    if (properties.getCorrelationId() != null) {
      ifAllowed(() -> metadata.withCorrelationId(properties.getCorrelationId()));
    }
    if (properties.getPriority() != null) {
      metadata.withPriority(Math.max(0, Math.min(Limits.MAX_PRIORITY, properties.getPriority())));
    }
    ttl(properties).filter(ttl -> !ttl.isZero()).ifPresent(metadata::withTtl);
    Tables.read(properties.getHeaders())
        .forEach((name, value) -> ifAllowed(() -> metadata.withHeader(name, value)));
    return new Envelope(
        body, emptyToNull(properties.getContentType()), routingKey, metadata.build());
  }

  private static void ifAllowed(Runnable setter) {
    try {
      setter.run();
    } catch (InvalidValueException leftOut) {
      // Another client's odd value must not keep its message from the handler.
    }
  }

  private static @Nullable String emptyToNull(@Nullable String text) {
    return text == null || text.isEmpty() ? null : text;
  }
}
