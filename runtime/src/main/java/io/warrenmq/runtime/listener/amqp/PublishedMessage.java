package io.warrenmq.runtime.listener.amqp;

import static io.warrenmq.runtime.support.Text.quote;
import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.LongString;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.amqp091.Envelopes;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.codec.DelayHeader;
import io.warrenmq.runtime.embedded.records.AmqpProperties;
import io.warrenmq.runtime.listener.amqp.wire.AmqpErrors;
import io.warrenmq.runtime.listener.amqp.wire.Properties;
import io.warrenmq.runtime.listener.amqp.wire.Properties.Property;
import io.warrenmq.runtime.listener.amqp.wire.ReplyCode;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A complete, validated publish, converted to the broker's types. */
record PublishedMessage(
    ContentAssembler content, Envelope envelope, AmqpProperties amqpProperties) {
  /** {@code CC} and {@code BCC} hold further routing keys. {@code BCC} is hidden from consumers. */
  static final String CC = "CC";

  private static final String BCC = "BCC";

  /** What a publish takes in memory beyond its bytes. */
  private static final int OVERHEAD_BYTES = 500;

  /** Headers are held as bytes, as objects and as the broker's copy. */
  private static final int PROPERTY_COPIES = 4;

  /** {@code headers} are those of {@code properties}, decoded. */
  static PublishedMessage of(
      ContentAssembler content, Properties properties, Map<String, Object> headers) {
    List<String> moreKeys = List.of();
    if (headers.containsKey(CC) || headers.containsKey(BCC)) {
      moreKeys =
          Stream.concat(keysIn(headers.get(CC)), keysIn(headers.get(BCC))).distinct().toList();
    }
    if (headers.get(BCC) instanceof List) {
      properties = properties.withoutHeader(BCC);
      headers = properties.headers().toMap();
    }
    BasicProperties forJava =
        new BasicProperties.Builder()
            .contentType(properties.text(Property.CONTENT_TYPE))
            .correlationId(properties.text(Property.CORRELATION_ID))
            .priority(properties.priority())
            .expiration(properties.text(Property.EXPIRATION))
            .headers(headers.isEmpty() ? null : headers)
            .build();
    return new PublishedMessage(
        content,
        Envelopes.envelope(forJava, content.routingKey, content.body()),
        new AmqpProperties(properties.bytes(), properties.priority(), ttl(properties), moreKeys));
  }

  /** As on RabbitMQ, items that are not strings are ignored. */
  static Stream<String> keysIn(@Nullable Object header) {
    return header instanceof List<?> items
        ? items.stream().filter(LongString.class::isInstance).map(Object::toString)
        : Stream.empty();
  }

  /** This message with the delay that the header asks for, unless it already has a delay. */
  PublishedMessage delayedBy(DelayHeader header) {
    if (envelope.metadata().getDelay().isPresent()) {
      return this;
    }
    OutgoingMetadata metadata;
    try {
      metadata = header.applyTo(envelope.metadata());
    } catch (WarrenException refusal) {
      throw AmqpErrors.errorOf(refusal);
    }
    if (metadata.getDelay().isEmpty()) {
      return this;
    }
    byte[] properties = amqpProperties.properties();
    if (header.equals(DelayHeader.X_DELAY)) {
      Object negated = requireNonNull(metadata.getHeaders().get(header.name()));
      properties = Properties.parse(properties).withHeaders(Map.of(header.name(), negated)).bytes();
    }
    return new PublishedMessage(
        content,
        new Envelope(envelope.body(), envelope.contentType(), envelope.routingKey(), metadata),
        new AmqpProperties(
            properties,
            amqpProperties.priority(),
            amqpProperties.ttl(),
            amqpProperties.moreKeys()));
  }

  private static @Nullable Duration ttl(Properties properties) {
    String expiration = properties.text(Property.EXPIRATION);
    if (expiration == null) {
      return null;
    }
    try {
      long millis = Long.parseLong(expiration);
      if (millis >= 0 && millis <= Envelopes.MAX_TTL_MILLIS) {
        return Duration.ofMillis(millis);
      }
    } catch (NumberFormatException e) {
      // Refused below, like a number out of range.
    }
    throw ReplyCode.PRECONDITION_FAILED.error(
        "invalid expiration %s; it must be from 0 to %d milliseconds",
        quote(expiration), Envelopes.MAX_TTL_MILLIS);
  }

  long memoryBytes() {
    return OVERHEAD_BYTES
        + (long) envelope.body().length
        + (long) PROPERTY_COPIES * amqpProperties.properties().length;
  }
}
