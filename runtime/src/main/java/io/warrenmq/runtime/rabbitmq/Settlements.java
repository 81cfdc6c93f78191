package io.warrenmq.runtime.rabbitmq;

import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.model.Death;
import io.warrenmq.runtime.backend.model.DeathReason;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Outcome;
import io.warrenmq.runtime.backend.policy.QueuePolicy;
import io.warrenmq.runtime.support.Micros;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Does to a message of one queue what the end of an attempt asks for. */
final class Settlements {
  private final String queue;
  private final QueuePolicy policy;
  private final boolean temporary;
  private final Republisher router;
  private final TopologyDeclarer catalog;

  Settlements(String queue, TopologyDeclarer catalog, boolean temporary, Republisher router) {
    this.queue = queue;
    this.catalog = catalog;
    this.policy = catalog.policy(queue);
    this.temporary = temporary;
    this.router = router;
  }

  /** Any outcome but a release, which moves nothing. */
  void end(ConsumerChannel.Arrival arrival, Outcome outcome) {
    RabbitMessage parcel = arrival.parcel();
    ConsumerChannel.Receipt receipt = arrival.receipt();
    if (outcome instanceof Outcome.Ack) {
      catalog.totals(queue).countAcked();
      receipt.ack();
    } else if (!receipt.isValid()) {
      // RabbitMQ has the original again, and a copy would be a second message.
      return;
    } else if (outcome instanceof Outcome.Retry retry) {
      receipt.ackAfter(retry(parcel, retry, DeathReason.MAX_ATTEMPTS, home()));
    } else if (outcome instanceof Outcome.Requeue requeue) {
      RabbitMessage later =
          parcel.after(Micros.of(requeue.delay()), parcel.attempts(), parcel.lastFailure());
      receipt.ackAfter(forwardUnlessExpired(later, home()));
    } else if (outcome instanceof Outcome.DeadLetter dead) {
      receipt.ackAfter(deadLetter(parcel, dead.reason(), parcel.attempts() + 1, dead.failure()));
    }
  }

  /** Takes a message that must never reach a handler out of the queue, and says if it did. */
  boolean divertIfUnfit(ConsumerChannel.Arrival arrival) {
    if (StateHeaders.isUnreadable(arrival.properties())) {
      router.rejectUnreadable(
          arrival, queue, Objects.requireNonNullElse(policy.deadLetters(), deadLetterQueue()));
      return true;
    }
    if (isOwnDeadLetter(arrival)) {
      arrival
          .receipt()
          .ackAfter(
              router.publish(
                  arrival.parcel(),
                  PublishTarget.to(deadLetterQueue()),
                  PendingPublish.Kind.BURIAL));
      return true;
    }
    return false;
  }

  /** Whether the queue's dead-letter exchange has routed it back here, to fail again for ever. */
  private boolean isOwnDeadLetter(ConsumerChannel.Arrival arrival) {
    Death death = arrival.parcel().death();
    String key = policy.deadLetterRoutingKey();
    return death != null
        && death.origin().equals(Destination.queue(queue))
        && Destination.exchange(arrival.delivery().getExchange()).equals(policy.deadLetters())
        && (key == null || key.equals(arrival.delivery().getRoutingKey()));
  }

  private Destination deadLetterQueue() {
    return Destination.queue(policy.deadLetterQueue(queue));
  }

  /** Takes a message that must not reach a handler now out of the queue, and says if it did. */
  boolean divertIfNotDue(ConsumerChannel.Arrival arrival) {
    RabbitMessage parcel = arrival.parcel();
    if (divertIfItAsksForADelay(arrival)) {
      return true;
    }
    if (parcel.dueMicros() != RabbitMessage.AT_ONCE
        && parcel.dueMicros() > RabbitMessage.nowMicros()) {
      arrival.receipt().ackAfter(router.forwardFromLadder(parcel, home()));
      return true;
    }
    if (hasExpired(parcel)) {
      arrival.receipt().ackAfter(expire(parcel));
      return true;
    }
    return false;
  }

  /** A stock RabbitMQ ignores the header with which another program asks for a delay. */
  private boolean divertIfItAsksForADelay(ConsumerChannel.Arrival arrival) {
    RabbitMessage parcel = arrival.parcel();
    Optional<CompletableFuture<Void>> copy;
    try {
      copy = parcel.delayedByHeader().map(later -> router.forward(later, home()));
    } catch (WarrenException e) {
      copy = Optional.of(deadLetter(parcel, DeathReason.UNREADABLE, 0, e.getMessage()));
    }
    copy.ifPresent(arrival.receipt()::ackAfter);
    return copy.isPresent();
  }

  /** Spends an attempt, and sends the message along the route unless that was its last. */
  CompletableFuture<Void> retry(
      RabbitMessage parcel, Outcome.Retry retry, DeathReason ifLast, PublishTarget route) {
    int spent = parcel.attempts() + 1;
    if (!policy.retry().allowsAnother(spent)) {
      return deadLetter(parcel, ifLast, spent, retry.failure());
    }
    catalog.totals(queue).countRetried();
    long wait =
        retry.delay() == null
            ? policy.retry().backoffMicros(spent, ThreadLocalRandom.current())
            : Micros.of(retry.delay());
    return forwardUnlessExpired(parcel.after(wait, spent, retry.failure()), route);
  }

  /** A wait that would outlast the TTL ends with the TTL, so that the message expires on time. */
  private CompletableFuture<Void> forwardUnlessExpired(RabbitMessage later, PublishTarget route) {
    long due = Math.min(later.dueMicros(), later.expiryMicros(policy.ttl()));
    return hasExpired(later) ? expire(later) : router.forward(later.dueAt(due), route);
  }

  boolean hasExpired(RabbitMessage parcel) {
    long expiry = parcel.expiryMicros(policy.ttl());
    return expiry != RabbitMessage.NEVER && expiry <= RabbitMessage.nowMicros();
  }

  private CompletableFuture<Void> expire(RabbitMessage parcel) {
    return deadLetter(parcel, DeathReason.EXPIRED, parcel.attempts(), parcel.lastFailure());
  }

  private CompletableFuture<Void> deadLetter(
      RabbitMessage parcel, DeathReason reason, int spent, @Nullable String failure) {
    catalog.totals(queue).countDeadLettered();
    return temporary
        ? CompletableFuture.completedFuture(null)
        : router.deadLetter(parcel, queue, reason, spent, failure);
  }

  private PublishTarget home() {
    return new PublishTarget(Destination.queue(queue), temporary, null);
  }
}
