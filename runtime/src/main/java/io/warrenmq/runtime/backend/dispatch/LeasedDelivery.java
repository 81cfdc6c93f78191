package io.warrenmq.runtime.backend.dispatch;

import static java.util.Objects.requireNonNull;

import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.backend.model.Outcome;
import io.warrenmq.runtime.backend.policy.SendRules;
import io.warrenmq.runtime.support.Micros;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One attempt at a fetched message. Its dispatcher's monitor guards the lease. */
final class LeasedDelivery<M extends Fetched> implements Delivery {
  final ConsumerCredit consumer;
  final M message;
  private final Dispatcher<M> dispatcher;
  private @Nullable Runnable onLapse;
  private long leaseEndNanos;

  LeasedDelivery(Dispatcher<M> dispatcher, ConsumerCredit consumer, M message) {
    this.dispatcher = dispatcher;
    this.consumer = consumer;
    this.message = message;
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
    synchronized (dispatcher) {
      if (!dispatcher.claim(this)) {
        return false;
      }
      onLapse = lapse;
      renewLease();
      return true;
    }
  }

  @Override
  public boolean settle(Outcome outcome) {
    return dispatcher.settle(this, outcome);
  }

  @Override
  public boolean extendLease(Duration duration) {
    synchronized (dispatcher) {
      long end = endAfter(duration);
      if (end - leaseEndNanos > 0) {
        leaseEndNanos = end;
      }
      return dispatcher.isOpen(this);
    }
  }

  @Override
  public void renewLease() {
    synchronized (dispatcher) {
      leaseEndNanos = endAfter(dispatcher.lease());
    }
  }

  private static long endAfter(Duration lease) {
    return System.nanoTime() + TimeUnit.MICROSECONDS.toNanos(SendRules.clampedMicros(lease));
  }

  @Override
  public MessageId id() {
    return message.id();
  }

  @Override
  public String queue() {
    return dispatcher.queue();
  }

  @Override
  public int attempt() {
    return message.attempts() + 1;
  }

  @Override
  public Instant dueAt() {
    return Micros.toInstant(message.dueMicros());
  }

  @Override
  public Envelope envelope() {
    return message.envelope();
  }

  @Override
  public Optional<String> lastFailure() {
    return Optional.ofNullable(message.lastFailure());
  }
}
