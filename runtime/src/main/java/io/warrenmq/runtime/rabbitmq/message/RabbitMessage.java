package io.warrenmq.runtime.rabbitmq.message;

import com.rabbitmq.client.AMQP.BasicProperties;
import io.warrenmq.runtime.backend.model.Death;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.backend.policy.Disposition;
import io.warrenmq.runtime.backend.policy.Expiry;
import io.warrenmq.runtime.support.FailureText;
import io.warrenmq.runtime.support.Micros;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A message with what Warren must remember about it. It keeps the properties that another client
 * gave it, so a retry or a dead letter loses none of them.
 *
 * @param properties without the headers and the expiration that {@link StateHeaders} adds
 * @param dueMicros when this attempt falls due, or {@link #AT_ONCE}
 * @param ttlStartMicros when its TTL began to count, or {@link Expiry#FROM_DUE_TIME}
 * @param attempts the attempts spent so far
 */
@SuppressWarnings("ArrayRecordComponent") // Bodies are handed on without a copy.
public record RabbitMessage(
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

  public static final long AT_ONCE = 0;

  public static long nowMicros() {
    return Micros.of(Instant.now());
  }

  public MessageContent content() {
    return new MessageContent(properties, body);
  }

  public RabbitMessage with(MessageContent content) {
    return with(content.properties(), content.body());
  }

  private RabbitMessage with(BasicProperties props, byte[] bytes) {
    return new RabbitMessage(
        id, props, bytes, routingKey, dueMicros, ttl, ttlStartMicros, attempts, lastFailure, death);
  }

  private RabbitMessage withState(
      long due, long ttlStart, int spent, @Nullable String failure, @Nullable Death died) {
    return new RabbitMessage(
        id, properties, body, routingKey, due, ttl, ttlStart, spent, failure, died);
  }

  /** For another attempt after the delay. Its TTL goes on counting. */
  public RabbitMessage after(Disposition.Reschedule later) {
    long due = nowMicros() + later.delayMicros();
    return withState(due, ttlStart(), later.attempts(), orLast(later.failure()), death);
  }

  /** As a new send that is due after the delay, so its TTL counts from then. */
  RabbitMessage delayed(Duration delay, BasicProperties newProperties) {
    long due = nowMicros() + Micros.of(delay);
    return with(newProperties, body)
        .withState(due, Expiry.FROM_DUE_TIME, attempts, lastFailure, null);
  }

  public RabbitMessage dueAt(long micros) {
    return withState(micros, ttlStart(), attempts, lastFailure, death);
  }

  /** As a dead letter, which starts with fresh attempts in case its queue has a handler too. */
  public RabbitMessage dead(Destination origin, Disposition.DeadLetter how) {
    Death died = new Death(origin, how.reason().label(), how.attempts());
    return withState(nowMicros(), Expiry.FROM_DUE_TIME, 0, orLast(how.failure()), died);
  }

  public RabbitMessage redriven() {
    return withState(nowMicros(), Expiry.FROM_DUE_TIME, 0, null, null);
  }

  /** What is left of the message's own TTL. Null if it has none or is a dead letter. */
  public @Nullable Duration timeLeft(long nowMicros) {
    if (ttl == null || death != null) {
      return null;
    }
    return dueMicros == AT_ONCE ? ttl : ttl.minus(Micros.toDuration(nowMicros - ttlStart()));
  }

  public long dueOrSentMicros() {
    return dueMicros == AT_ONCE ? id.sentAtMicros() : dueMicros;
  }

  public long expiresAtMicros(@Nullable Duration queueTtl) {
    return Expiry.expiresAt(ttlStart(), ttlMicros(death == null ? ttl : null), ttlMicros(queueTtl));
  }

  private static long ttlMicros(@Nullable Duration ttl) {
    return ttl == null ? Expiry.NEVER : Micros.of(ttl);
  }

  private long ttlStart() {
    return Expiry.ttlStart(ttlStartMicros, dueOrSentMicros());
  }

  private @Nullable String orLast(@Nullable String failure) {
    String text = failure == null ? lastFailure : failure;
    return text == null ? null : FailureText.cut(text);
  }
}
