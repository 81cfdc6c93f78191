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
  private final Republisher republisher;
  private final TopologyDeclarer declarer;

  Settlements(String queue, TopologyDeclarer declarer, boolean temporary, Republisher republisher) {
    this.queue = queue;
    this.declarer = declarer;
    this.policy = declarer.policy(queue);
    this.temporary = temporary;
    this.republisher = republisher;
  }

  /** Any outcome but a release, which moves nothing. */
  void end(ConsumerChannel.FetchedMessage fetched, Outcome outcome) {
    RabbitMessage message = fetched.message();
    ConsumerChannel.AckHandle ackHandle = fetched.ackHandle();
    if (outcome instanceof Outcome.Ack) {
      declarer.totals(queue).countAcked();
      ackHandle.ack();
    } else if (!ackHandle.isValid()) {
      // RabbitMQ has the original again, and a copy would be a second message.
      return;
    } else if (outcome instanceof Outcome.Retry retry) {
      ackHandle.ackAfter(retry(message, retry, DeathReason.MAX_ATTEMPTS, home()));
    } else if (outcome instanceof Outcome.Requeue requeue) {
      RabbitMessage later =
          message.after(Micros.of(requeue.delay()), message.attempts(), message.lastFailure());
      ackHandle.ackAfter(forwardUnlessExpired(later, home()));
    } else if (outcome instanceof Outcome.DeadLetter dead) {
      ackHandle.ackAfter(
          deadLetter(message, dead.reason(), message.attempts() + 1, dead.failure()));
    }
  }

  /** Takes a message that must never reach a handler out of the queue, and says if it did. */
  boolean divertIfUnfit(ConsumerChannel.FetchedMessage fetched) {
    if (StateHeaders.isUnreadable(fetched.properties())) {
      republisher.rejectUnreadable(
          fetched, queue, Objects.requireNonNullElse(policy.deadLetters(), deadLetterQueue()));
      return true;
    }
    if (isOwnDeadLetter(fetched)) {
      fetched
          .ackHandle()
          .ackAfter(
              republisher.publish(
                  fetched.message(),
                  PublishTarget.to(deadLetterQueue()),
                  PendingPublish.Kind.DEAD_LETTER));
      return true;
    }
    return false;
  }

  /** Whether the queue's dead-letter exchange has routed it back here, to fail again for ever. */
  private boolean isOwnDeadLetter(ConsumerChannel.FetchedMessage fetched) {
    Death death = fetched.message().death();
    String key = policy.deadLetterRoutingKey();
    return death != null
        && death.origin().equals(Destination.queue(queue))
        && Destination.exchange(fetched.delivery().getExchange()).equals(policy.deadLetters())
        && (key == null || key.equals(fetched.delivery().getRoutingKey()));
  }

  private Destination deadLetterQueue() {
    return Destination.queue(policy.deadLetterQueue(queue));
  }

  /** Takes a message that must not reach a handler now out of the queue, and says if it did. */
  boolean divertIfNotDue(ConsumerChannel.FetchedMessage fetched) {
    RabbitMessage message = fetched.message();
    if (divertIfItAsksForADelay(fetched)) {
      return true;
    }
    if (message.dueMicros() != RabbitMessage.AT_ONCE
        && message.dueMicros() > RabbitMessage.nowMicros()) {
      fetched.ackHandle().ackAfter(republisher.forwardAfterDelay(message, home()));
      return true;
    }
    if (hasExpired(message)) {
      fetched.ackHandle().ackAfter(expire(message));
      return true;
    }
    return false;
  }

  /** A stock RabbitMQ ignores the header with which another program asks for a delay. */
  private boolean divertIfItAsksForADelay(ConsumerChannel.FetchedMessage fetched) {
    RabbitMessage message = fetched.message();
    Optional<CompletableFuture<Void>> copy;
    try {
      copy = message.delayedByHeader().map(later -> republisher.forward(later, home()));
    } catch (WarrenException e) {
      copy = Optional.of(deadLetter(message, DeathReason.UNREADABLE, 0, e.getMessage()));
    }
    copy.ifPresent(fetched.ackHandle()::ackAfter);
    return copy.isPresent();
  }

  /** Spends an attempt, and sends the message along the route unless that was its last. */
  CompletableFuture<Void> retry(
      RabbitMessage message, Outcome.Retry retry, DeathReason ifLast, PublishTarget target) {
    int spent = message.attempts() + 1;
    if (!policy.retry().allowsAnother(spent)) {
      return deadLetter(message, ifLast, spent, retry.failure());
    }
    declarer.totals(queue).countRetried();
    long wait =
        retry.delay() == null
            ? policy.retry().backoffMicros(spent, ThreadLocalRandom.current())
            : Micros.of(retry.delay());
    return forwardUnlessExpired(message.after(wait, spent, retry.failure()), target);
  }

  /** A wait that would outlast the TTL ends with the TTL, so that the message expires on time. */
  private CompletableFuture<Void> forwardUnlessExpired(RabbitMessage later, PublishTarget target) {
    long due = Math.min(later.dueMicros(), later.expiryMicros(policy.ttl()));
    return hasExpired(later) ? expire(later) : republisher.forward(later.dueAt(due), target);
  }

  boolean hasExpired(RabbitMessage message) {
    long expiry = message.expiryMicros(policy.ttl());
    return expiry != RabbitMessage.NEVER && expiry <= RabbitMessage.nowMicros();
  }

  private CompletableFuture<Void> expire(RabbitMessage message) {
    return deadLetter(message, DeathReason.EXPIRED, message.attempts(), message.lastFailure());
  }

  private CompletableFuture<Void> deadLetter(
      RabbitMessage message, DeathReason reason, int spent, @Nullable String failure) {
    declarer.totals(queue).countDeadLettered();
    return temporary
        ? CompletableFuture.completedFuture(null)
        : republisher.deadLetter(message, queue, reason, spent, failure);
  }

  private PublishTarget home() {
    return new PublishTarget(Destination.queue(queue), temporary, null);
  }
}
