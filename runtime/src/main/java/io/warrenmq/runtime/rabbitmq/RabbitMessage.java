package io.warrenmq.runtime.rabbitmq;

import com.rabbitmq.client.AMQP.BasicProperties;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.runtime.amqp091.Envelopes;
import io.warrenmq.runtime.backend.model.Death;
import io.warrenmq.runtime.backend.model.DeathReason;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.codec.DelayHeader;
import io.warrenmq.runtime.support.FailureText;
import io.warrenmq.runtime.support.Micros;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A message with what Warren must remember about it. It keeps the properties that another client
 * gave it, so a retry or a dead letter loses none of them.
 *
 * @param properties without the headers and the expiration that {@link StateHeaders} adds
 * @param dueMicros when this attempt falls due, or {@link #AT_ONCE}
 * @param ttlStartMicros when its TTL began to count, or {@link #FROM_DUE_TIME}
 * @param attempts those spent so far
 */
@SuppressWarnings("ArrayRecordComponent") // Bodies are handed on without a copy.
record RabbitMessage(
    MessageId id,
    BasicProperties properties,
    byte[] body,
    String routingKey,
    long dueMicros,
    @Nullable Duration ttl,
    long ttlStartMicros,
    int attempts,
    @Nullable String lastFailure,
    @Nullable Death death) {

  static final long AT_ONCE = 0;
  static final long FROM_DUE_TIME = 0;
  static final long NEVER = Long.MAX_VALUE;

  static long nowMicros() {
    return Micros.of(Instant.now());
  }

  Envelope envelope() {
    return Envelopes.envelope(StateHeaders.forHandler(this), routingKey, body);
  }

  MessageContent content() {
    return new MessageContent(properties, body);
  }

  RabbitMessage with(MessageContent content) {
    return new RabbitMessage(
        id,
        content.properties(),
        content.body(),
        routingKey,
        dueMicros,
        ttl,
        ttlStartMicros,
        attempts,
        lastFailure,
        death);
  }

  /** The same message, to be tried again after the wait. Its TTL goes on counting. */
  RabbitMessage after(long waitMicros, int spent, @Nullable String failure) {
    long due = nowMicros() + waitMicros;
    return new RabbitMessage(
        id, properties, body, routingKey, due, ttl, ttlStart(), spent, cut(failure), death);
  }

  /**
   * The same message after the delay that its {@code x-delay} asks for, if it asks for one. A send
   * of Warren's never does, since the header is negated once it is heeded.
   *
   * @throws WarrenException if the header is no number, or over the limit
   */
  Optional<RabbitMessage> delayedByHeader() {
    String name = DelayHeader.X_DELAY.name();
    Map<String, Object> headers = properties.getHeaders();
    if (death != null || headers == null || !headers.containsKey(name)) {
      return Optional.empty();
    }
    OutgoingMetadata heeded = DelayHeader.X_DELAY.applyTo(envelope().metadata());
    return heeded
        .getDelay()
        .map(
            delay -> {
              Map<String, Object> negated = new HashMap<>(headers);
              negated.put(name, heeded.getHeaders().get(name));
              BasicProperties marked = properties.builder().headers(negated).build();
              long due = nowMicros() + Micros.of(delay);
              return new RabbitMessage(
                  id,
                  marked,
                  body,
                  routingKey,
                  due,
                  ttl,
                  FROM_DUE_TIME,
                  attempts,
                  lastFailure,
                  null);
            });
  }

  RabbitMessage dueAt(long micros) {
    return new RabbitMessage(
        id, properties, body, routingKey, micros, ttl, ttlStart(), attempts, lastFailure, death);
  }

  /** As a dead letter, which starts with fresh attempts in case its queue has a handler too. */
  RabbitMessage dead(Destination origin, DeathReason reason, int spent, @Nullable String failure) {
    Death died = new Death(origin, reason.label(), spent);
    return new RabbitMessage(
        id, properties, body, routingKey, nowMicros(), ttl, FROM_DUE_TIME, 0, cut(failure), died);
  }

  RabbitMessage redriven() {
    return new RabbitMessage(
        id, properties, body, routingKey, nowMicros(), ttl, FROM_DUE_TIME, 0, null, null);
  }

  /** Dead letters keep no TTL. */
  @Nullable Duration timeLeft(long nowMicros) {
    if (ttl == null || death != null) {
      return null;
    }
    return dueMicros == AT_ONCE ? ttl : ttl.minus(Micros.toDuration(nowMicros - ttlStart()));
  }

  /** By its own TTL or its queue's, whichever is shorter; else {@link #NEVER}. */
  long expiryMicros(@Nullable Duration queueTtl) {
    return Math.min(expiryBy(death == null ? ttl : null), expiryBy(queueTtl));
  }

  private long expiryBy(@Nullable Duration limit) {
    return limit == null ? NEVER : ttlStart() + Micros.of(limit);
  }

  private long ttlStart() {
    if (ttlStartMicros != FROM_DUE_TIME) {
      return ttlStartMicros;
    }
    return dueMicros == AT_ONCE ? Micros.of(id.sentAt()) : dueMicros;
  }

  private static @Nullable String cut(@Nullable String failure) {
    return failure == null ? null : FailureText.cut(failure);
  }
}
