package io.warrenmq.runtime.rabbitmq;

import static java.util.Objects.requireNonNull;

import io.warrenmq.Limits;
import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.backend.model.Outcome;
import io.warrenmq.runtime.support.Micros;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One attempt at a message from RabbitMQ. Its {@link QueueConsumer}'s lock guards the lease. */
final class RabbitDelivery implements Delivery {
  private final QueueConsumer consumer;
  private final Members.Member member;
  private final ConsumerChannel.FetchedMessage fetched;
  private @Nullable Runnable onLapse;
  private long leaseEndNanos;

  RabbitDelivery(
      QueueConsumer consumer, Members.Member member, ConsumerChannel.FetchedMessage fetched) {
    this.consumer = consumer;
    this.member = member;
    this.fetched = fetched;
  }

  Members.Member member() {
    return member;
  }

  ConsumerChannel.FetchedMessage fetched() {
    return fetched;
  }

  boolean isClaimed() {
    return onLapse != null;
  }

  boolean hasLapsed(long nowNanos) {
    return isClaimed() && nowNanos - leaseEndNanos > 0;
  }

  void reportLapse() {
    requireNonNull(onLapse).run();
  }

  @Override
  public boolean claim(Runnable lapse) {
    synchronized (consumer) {
      if (consumer.isStopped()
          || !fetched.ackHandle().isValid()
          || !consumer.holds(this)
          || consumer.hasExpired(this)) {
        consumer.end(this, Outcome.RELEASE);
        return false;
      }
      onLapse = lapse;
      consumer.totals().lateness().add(RabbitMessage.nowMicros() - Micros.of(dueAt()));
      leaseEndNanos = endAfter(consumer.lease());
      return true;
    }
  }

  @Override
  public boolean settle(Outcome outcome) {
    return consumer.end(this, outcome);
  }

  @Override
  public boolean extendLease(Duration duration) {
    synchronized (consumer) {
      long end = endAfter(duration);
      if (end - leaseEndNanos > 0) {
        leaseEndNanos = end;
      }
      return consumer.holds(this) && fetched.ackHandle().isValid();
    }
  }

  @Override
  public void renewLease() {
    synchronized (consumer) {
      leaseEndNanos = endAfter(consumer.lease());
    }
  }

  private static long endAfter(Duration lease) {
    return System.nanoTime()
        + (lease.compareTo(Limits.MAX_DELAY) > 0 ? Limits.MAX_DELAY : lease).toNanos();
  }

  @Override
  public MessageId id() {
    return fetched.message().id();
  }

  @Override
  public String queue() {
    return consumer.queue();
  }

  @Override
  public int attempt() {
    return fetched.message().attempts() + 1;
  }

  @Override
  public Instant dueAt() {
    long due = fetched.message().dueMicros();
    return due == RabbitMessage.AT_ONCE ? id().sentAt() : Micros.toInstant(due);
  }

  @Override
  public Envelope envelope() {
    return fetched.message().envelope();
  }

  @Override
  public Optional<String> lastFailure() {
    return Optional.ofNullable(fetched.message().lastFailure());
  }
}
