package io.warrenmq.runtime.rabbitmq.publish;

import static java.util.Objects.requireNonNull;

import io.warrenmq.QueueFullException;
import io.warrenmq.UnknownExchangeException;
import io.warrenmq.UnroutableException;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Confirm;
import io.warrenmq.runtime.backend.model.Death;
import io.warrenmq.runtime.backend.model.DeathReason;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.ExchangeType;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.backend.policy.DeadLetterLog;
import io.warrenmq.runtime.backend.policy.DeadLetterRouting;
import io.warrenmq.runtime.backend.policy.Disposition;
import io.warrenmq.runtime.backend.policy.QueuePolicy;
import io.warrenmq.runtime.rabbitmq.connection.RabbitErrors;
import io.warrenmq.runtime.rabbitmq.message.PublishTarget;
import io.warrenmq.runtime.rabbitmq.message.RabbitMessage;
import io.warrenmq.runtime.rabbitmq.topology.TopologyDeclarer;
import io.warrenmq.runtime.support.Micros;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Moves messages that RabbitMQ already has. Each future completes with the copy's confirm. */
public final class Republisher {

  private static final long FULL_QUEUE_WAIT_MICROS = Micros.SECOND;

  private final ConfirmingPublisher publisher;
  private final TopologyDeclarer declarer;
  private final DeadLetterLog log;

  public Republisher(ConfirmingPublisher publisher, TopologyDeclarer declarer, DeadLetterLog log) {
    this.log = log;
    this.publisher = publisher;
    this.declarer = declarer;
  }

  public PublishTarget targetFor(Destination destination) {
    boolean optional =
        destination.isQueue()
            ? declarer.temporaryNames().containsKey(destination.name())
            : declarer.isOfType(destination, ExchangeType.FANOUT);
    return new PublishTarget(destination, optional, null);
  }

  public CompletableFuture<Void> publish(
      RabbitMessage message, PublishTarget target, PendingPublish.Kind kind) {
    return publish(message, target, kind, null);
  }

  public CompletableFuture<Void> stage(
      RabbitMessage message, PublishTarget target, String stagingQueue) {
    return publish(message, target, PendingPublish.Kind.MOVE, stagingQueue);
  }

  private CompletableFuture<Void> publish(
      RabbitMessage message,
      PublishTarget target,
      PendingPublish.Kind kind,
      @Nullable String stagingQueue) {
    CompletableFuture<Void> confirmed = new CompletableFuture<>();
    Confirm confirm =
        new Confirm() {
          @Override
          public void stored(MessageId id) {
            confirmed.complete(null);
          }

          @Override
          public void refused(WarrenException reason) {
            confirmed.completeExceptionally(reason);
          }
        };
    publisher.submit(new PendingPublish(message, target, kind, stagingQueue, confirm));
    return confirmed;
  }

  /**
   * Publishes the message for its due time. If its queue is full it is delayed and tried again, and
   * if its destination is gone it becomes a dead letter.
   */
  public CompletableFuture<Void> forward(RabbitMessage message, PublishTarget target) {
    Destination to = target.destination();
    return publish(message, target, PendingPublish.Kind.MOVE)
        .exceptionallyCompose(
            failure -> {
              WarrenException reason = RabbitErrors.asWarren(failure);
              boolean full = reason instanceof QueueFullException;
              if (full && to.isQueue()) {
                long later = RabbitMessage.nowMicros() + FULL_QUEUE_WAIT_MICROS;
                return forward(message.dueAt(Math.max(message.dueMicros(), later)), target);
              }
              if (!full && !isGone(reason)) {
                return CompletableFuture.failedFuture(reason);
              }
              DeathReason why = full ? DeathReason.MAX_LENGTH : DeathReason.UNROUTABLE;
              var death = new Disposition.DeadLetter(why, message.attempts(), reason.getMessage());
              return toDeadLetterQueue(
                  message.dead(to, death), to.name() + QueuePolicy.DEAD_SUFFIX);
            });
  }

  /** Forwards a message that left the delay queues. If it is early, one of them may be missing. */
  public CompletableFuture<Void> forwardAfterDelay(RabbitMessage message, PublishTarget target) {
    if (message.dueMicros() - RabbitMessage.nowMicros() > Micros.SECOND) {
      publisher.requestTopologyRestore();
    }
    return forward(message, target);
  }

  /** Publishes a dead letter to where its queue's policy says. */
  public CompletableFuture<Void> deadLetter(RabbitMessage dead, String queue, QueuePolicy policy) {
    Destination exchange = DeadLetterRouting.exchange(policy);
    if (exchange == null) {
      return toDeadLetterQueue(dead, policy.deadLetterQueue(queue));
    }
    String key = DeadLetterRouting.routingKey(policy, dead.routingKey());
    return publish(dead, new PublishTarget(exchange, false, key), PendingPublish.Kind.MOVE)
        .thenRun(() -> report(dead, exchange))
        .exceptionallyCompose(unroutable -> toDeadLetterQueue(dead, policy.deadLetterQueue(queue)));
  }

  public CompletableFuture<Void> toDeadLetterQueue(RabbitMessage dead, String queue) {
    return publish(dead, PublishTarget.toQueue(queue), PendingPublish.Kind.DEAD_LETTER)
        .thenRun(() -> report(dead, Destination.queue(queue)));
  }

  /** Warren has no copy of such a message, so the caller rejects it and RabbitMQ moves it. */
  public void logUnreadable(RabbitMessage placeholder, String queue, Destination place) {
    String failure =
        "Its headers cannot be parsed, or its body is over both max-message-size and a quarter of the heap";
    var death = new Disposition.DeadLetter(DeathReason.UNREADABLE, 0, failure);
    report(placeholder.dead(Destination.queue(queue), death), place);
  }

  private void report(RabbitMessage dead, Destination place) {
    Death death = requireNonNull(dead.death());
    log.died(
        dead.id(),
        death.origin(),
        place.toString(),
        death.reason(),
        death.attempts(),
        dead.lastFailure());
  }

  private static boolean isGone(WarrenException reason) {
    return reason instanceof UnroutableException || reason instanceof UnknownExchangeException;
  }
}
