package io.warrenmq.runtime.rabbitmq;

import static java.util.Objects.requireNonNull;

import io.warrenmq.QueueFullException;
import io.warrenmq.UnknownExchangeException;
import io.warrenmq.UnroutableException;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Confirm;
import io.warrenmq.runtime.backend.DeadLetterLog;
import io.warrenmq.runtime.backend.Death;
import io.warrenmq.runtime.backend.DeathReason;
import io.warrenmq.runtime.backend.Destination;
import io.warrenmq.runtime.backend.ExchangeType;
import io.warrenmq.runtime.backend.MessageId;
import io.warrenmq.runtime.backend.Micros;
import io.warrenmq.runtime.backend.QueuePolicy;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Moves messages that RabbitMQ already has. Each future completes with the copy's confirm. */
final class Router {

  private static final long FULL_QUEUE_WAIT_MICROS = Micros.SECOND;

  private final Publisher publisher;
  private final Catalog catalog;
  private final DeadLetterLog log;

  Router(Publisher publisher, Catalog catalog, DeadLetterLog log) {
    this.log = log;
    this.publisher = publisher;
    this.catalog = catalog;
  }

  Route routeTo(Destination destination) {
    boolean optional =
        destination.isQueue()
            ? catalog.temporaryNames().containsKey(destination.name())
            : catalog.isOfType(destination, ExchangeType.FANOUT);
    return new Route(destination, optional, null);
  }

  CompletableFuture<Void> publish(Parcel parcel, Route route, Publish.Kind kind) {
    return publish(parcel, route, kind, null);
  }

  CompletableFuture<Void> park(Parcel parcel, Route route, String parkIn) {
    return publish(parcel, route, Publish.Kind.MOVE, parkIn);
  }

  private CompletableFuture<Void> publish(
      Parcel parcel, Route route, Publish.Kind kind, @Nullable String parkIn) {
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
    publisher.submit(new Publish(parcel, route, kind, parkIn, confirm));
    return confirmed;
  }

  /**
   * Sends the parcel on, when it is due. If its queue is full it goes round the ladder again, and
   * if its destination has gone it becomes a dead letter.
   */
  CompletableFuture<Void> forward(Parcel parcel, Route route) {
    Destination to = route.destination();
    return publish(parcel, route, Publish.Kind.MOVE)
        .exceptionallyCompose(
            failure -> {
              WarrenException reason = Faults.asWarren(failure);
              boolean full = reason instanceof QueueFullException;
              if (full && to.isQueue()) {
                return forward(
                    parcel.dueAt(
                        Math.max(parcel.dueMicros(), Parcel.nowMicros() + FULL_QUEUE_WAIT_MICROS)),
                    route);
              }
              if (!full && !isGone(reason)) {
                return CompletableFuture.failedFuture(reason);
              }
              DeathReason death = full ? DeathReason.MAX_LENGTH : DeathReason.UNROUTABLE;
              return bury(
                  parcel.dead(to, death, parcel.attempts(), reason.getMessage()),
                  to.name() + QueuePolicy.DEAD_SUFFIX);
            });
  }

  /** Forwards what left the ladder. If it is early, a level is missing or clocks differ. */
  CompletableFuture<Void> forwardFromLadder(Parcel parcel, Route route) {
    if (parcel.dueMicros() - Parcel.nowMicros() > Micros.SECOND) {
      publisher.doubtTopology();
    }
    return forward(parcel, route);
  }

  /** Moves the parcel to wherever the queue's policy sends dead letters. */
  CompletableFuture<Void> deadLetter(
      Parcel parcel, String queue, DeathReason reason, int spent, @Nullable String failure) {
    QueuePolicy policy = catalog.policy(queue);
    Parcel dead = parcel.dead(Destination.queue(queue), reason, spent, failure);
    Destination exchange = policy.deadLetters();
    if (exchange == null || exchange.isQueue()) {
      return bury(dead, policy.deadLetterQueue(queue));
    }
    return publish(
            dead, new Route(exchange, false, policy.deadLetterRoutingKey()), Publish.Kind.MOVE)
        .thenRun(() -> report(dead, exchange))
        .exceptionallyCompose(unroutable -> bury(dead, policy.deadLetterQueue(queue)));
  }

  CompletableFuture<Void> bury(Parcel dead, String queue) {
    return publish(dead, Route.toQueue(queue), Publish.Kind.BURIAL)
        .thenRun(() -> report(dead, Destination.queue(queue)));
  }

  /** Warren has only a stand-in for such a message, so RabbitMQ must dead-letter it. */
  void rejectUnreadable(Tap.Arrival arrival, String queue, Destination place) {
    String failure =
        "Its headers cannot be parsed, or its body is over both max-message-size and a quarter of the heap";
    report(
        arrival.parcel().dead(Destination.queue(queue), DeathReason.UNREADABLE, 0, failure), place);
    arrival.receipt().reject();
  }

  private void report(Parcel dead, Destination place) {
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
