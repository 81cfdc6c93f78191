package io.warrenmq.runtime.rabbitmq.consume;

import io.warrenmq.runtime.backend.model.Death;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.policy.DeadLetterRouting;
import io.warrenmq.runtime.backend.policy.Disposition;
import io.warrenmq.runtime.backend.policy.QueuePolicy;
import io.warrenmq.runtime.rabbitmq.message.PublishTarget;
import io.warrenmq.runtime.rabbitmq.message.RabbitMessage;
import io.warrenmq.runtime.rabbitmq.message.StateHeaders;
import io.warrenmq.runtime.rabbitmq.publish.PendingPublish;
import io.warrenmq.runtime.rabbitmq.publish.Republisher;
import java.util.Objects;
import java.util.Optional;

/** Takes messages out of one queue: by an ack, or by a copy elsewhere that the ack waits for. */
final class Settlements {
  private final String queue;
  private final QueuePolicy policy;
  private final boolean temporary;
  private final Republisher republisher;

  Settlements(String queue, QueuePolicy policy, boolean temporary, Republisher republisher) {
    this.queue = queue;
    this.policy = policy;
    this.temporary = temporary;
    this.republisher = republisher;
  }

  PublishTarget ownQueue() {
    return new PublishTarget(Destination.queue(queue), temporary, null);
  }

  void reschedule(FetchedMessage fetched, Disposition.Reschedule later, PublishTarget target) {
    fetched.ackHandle().ackAfter(republisher.forward(fetched.message().after(later), target));
  }

  /** A temporary queue keeps no dead letters. */
  void deadLetter(FetchedMessage fetched, Disposition.DeadLetter death) {
    if (temporary) {
      fetched.ackHandle().ack();
    } else {
      RabbitMessage dead = fetched.message().dead(Destination.queue(queue), death);
      fetched.ackHandle().ackAfter(republisher.deadLetter(dead, queue, policy));
    }
  }

  /** Takes out a message that must never reach a handler, and says whether this was one. */
  boolean divertIfUndeliverable(FetchedMessage fetched) {
    if (fetched.isUnreadable()) {
      Destination fallback = Destination.queue(policy.deadLetterQueue(queue));
      republisher.logUnreadable(
          fetched.message(), queue, Objects.requireNonNullElse(policy.deadLetters(), fallback));
      fetched.ackHandle().reject();
      return true;
    }
    if (isOwnDeadLetter(fetched)) {
      PublishTarget target = PublishTarget.toQueue(policy.deadLetterQueue(queue));
      fetched
          .ackHandle()
          .ackAfter(
              republisher.publish(fetched.message(), target, PendingPublish.Kind.DEAD_LETTER));
      return true;
    }
    return false;
  }

  /** Whether the queue's dead-letter exchange routed it back here, where it would fail for ever. */
  private boolean isOwnDeadLetter(FetchedMessage fetched) {
    Death death = fetched.message().death();
    String key = fetched.delivery().getRoutingKey();
    return death != null
        && death.origin().equals(Destination.queue(queue))
        && Destination.exchange(fetched.delivery().getExchange())
            .equals(DeadLetterRouting.exchange(policy))
        && DeadLetterRouting.routingKey(policy, key).equals(key);
  }

  /**
   * Delays a message that is not yet due, and says whether this was one. That includes another
   * program's message with an {@code x-delay}, which a stock RabbitMQ ignores.
   *
   * @throws WarrenException if the {@code x-delay} is no number, or over the limit
   */
  boolean delayIfNotDue(FetchedMessage fetched) {
    RabbitMessage message = fetched.message();
    Optional<RabbitMessage> delayed = StateHeaders.delayedByHeader(message);
    if (delayed.isPresent()) {
      fetched.ackHandle().ackAfter(republisher.forward(delayed.get(), ownQueue()));
      return true;
    }
    if (message.dueMicros() != RabbitMessage.AT_ONCE
        && message.dueMicros() > RabbitMessage.nowMicros()) {
      fetched.ackHandle().ackAfter(republisher.forwardAfterDelay(message, ownQueue()));
      return true;
    }
    return false;
  }
}
