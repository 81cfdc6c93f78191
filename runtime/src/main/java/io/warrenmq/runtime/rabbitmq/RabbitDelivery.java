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
  private final QueueConsumer inbox;
  private final Members.Member member;
  private final ConsumerChannel.Arrival arrival;
  private @Nullable Runnable onLapse;
  private long leaseEndNanos;

  RabbitDelivery(QueueConsumer inbox, Members.Member member, ConsumerChannel.Arrival arrival) {
    this.inbox = inbox;
    this.member = member;
    this.arrival = arrival;
  }

  Members.Member member() {
    return member;
  }

  ConsumerChannel.Arrival arrival() {
    return arrival;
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
    synchronized (inbox) {
      if (inbox.isStopped()
          || !arrival.receipt().isValid()
          || !inbox.holds(this)
          || inbox.hasExpired(this)) {
        inbox.end(this, Outcome.RELEASE);
        return false;
      }
      onLapse = lapse;
      inbox.totals().lateness().add(RabbitMessage.nowMicros() - Micros.of(dueAt()));
      leaseEndNanos = endAfter(inbox.lease());
      return true;
    }
  }

  @Override
  public boolean settle(Outcome outcome) {
    return inbox.end(this, outcome);
  }

  @Override
  public boolean extendLease(Duration duration) {
    synchronized (inbox) {
      long end = endAfter(duration);
      if (end - leaseEndNanos > 0) {
        leaseEndNanos = end;
      }
      return inbox.holds(this) && arrival.receipt().isValid();
    }
  }

  @Override
  public void renewLease() {
    synchronized (inbox) {
      leaseEndNanos = endAfter(inbox.lease());
    }
  }

  private static long endAfter(Duration lease) {
    return System.nanoTime()
        + (lease.compareTo(Limits.MAX_DELAY) > 0 ? Limits.MAX_DELAY : lease).toNanos();
  }

  @Override
  public MessageId id() {
    return arrival.parcel().id();
  }

  @Override
  public String queue() {
    return inbox.queue();
  }

  @Override
  public int attempt() {
    return arrival.parcel().attempts() + 1;
  }

  @Override
  public Instant dueAt() {
    long due = arrival.parcel().dueMicros();
    return due == RabbitMessage.AT_ONCE ? id().sentAt() : Micros.toInstant(due);
  }

  @Override
  public Envelope envelope() {
    return arrival.parcel().envelope();
  }

  @Override
  public Optional<String> lastFailure() {
    return Optional.ofNullable(arrival.parcel().lastFailure());
  }
}
