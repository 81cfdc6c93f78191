package io.warrenmq.runtime.embedded;

import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.Subscription;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Outcome;
import io.warrenmq.runtime.embedded.delivery.EmbeddedDelivery;
import io.warrenmq.runtime.support.Micros;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;

/** The consumers of a {@link Session}. Each asks for one message at a time. */
final class Handlers {
  /** Longer than isolation may last, unless a suspect has seen this many crashes. */
  private static final Duration ISOLATION = Duration.ofMinutes(10);

  private static final int CRASHES_OF_A_PRIME_SUSPECT = 5;

  private record Running(Delivery delivery, AtomicBoolean toldOfLapse) {}

  private final Session session;
  private final SteppedBroker stepped;
  private final Model model;
  private final Workload workload;
  private final Map<Destination, Subscription> subscriptions = new HashMap<>();
  private final Map<Model.Attempt, Running> running = new HashMap<>();
  private final Deque<Delivery> received = new ArrayDeque<>();

  Handlers(Session session) {
    this.session = session;
    stepped = session.stepped;
    model = session.model;
    workload = session.workload;
  }

  void subscribe(Destination at) {
    if (model.consumed.add(at)) {
      session.begin("subscribe", at);
      model.store.ensure(at);
      subscriptions.put(at, stepped.broker.subscribe(at.name(), Integer.MAX_VALUE, received::add));
      // Only a subscription that the broker has made can be closed in order with other calls.
      session.awaitAnswers();
    }
  }

  void unsubscribe(Destination at) {
    if (model.consumed.contains(at)) {
      session.begin("unsubscribe", at);
      model.unsubscribe(at);
      subscriptions.remove(at).close();
    }
  }

  /** For a model that has just been compared. Returns null, and unsubscribes, if nothing came. */
  Model.Attempt claim(Destination at) {
    subscribe(at);
    stepped.rest();
    stepped.idle(ISOLATION);
    List<Copy> deliverable = model.deliverable(at);
    boolean hasSuspects =
        !model.store.select(copy -> copy.crashes >= CRASHES_OF_A_PRIME_SUSPECT).isEmpty();
    session.begin("claim", at);
    subscriptions.get(at).request(1);
    if (!stepped.runUntil(() -> !received.isEmpty())) {
      // The delivery may be waiting for an isolated run, or on a full disk for compaction.
      model.time.real += Micros.of(ISOLATION);
      stepped.runUntil(() -> !received.isEmpty());
    }
    Delivery delivery = received.poll();
    if (delivery == null) {
      Session.same(
          "What the " + at + " delivers", hasSuspects ? List.of() : deliverable, List.of());
      unsubscribe(at);
      return null;
    }
    Copy copy =
        deliverable.stream()
            .filter(
                candidate ->
                    !hasSuspects || candidate.number == ((EmbeddedDelivery) delivery).number)
            .findFirst()
            .orElseThrow(() -> new AssertionError(Client.text(delivery) + " came out of turn"));
    Session.same(
        "The delivery",
        List.of(
            copy.message.name(),
            copy.attempts + 1,
            Micros.toInstant(copy.due),
            Optional.ofNullable(copy.failure),
            copy.routingKey),
        List.of(
            workload.identify(delivery.id().toString(), delivery.envelope()).name(),
            delivery.attempt(),
            delivery.dueAt(),
            delivery.lastFailure(),
            delivery.envelope().routingKey()));
    AtomicBoolean toldOfLapse = new AtomicBoolean();
    Session.same("The claim", true, delivery.claim(() -> toldOfLapse.set(true)));
    Model.Attempt attempt = model.claim(copy);
    running.put(attempt, new Running(delivery, toldOfLapse));
    return attempt;
  }

  void settle(Model.Attempt attempt, Outcome outcome) {
    session.begin("settle", attempt.copy.message.name(), attempt.at, outcome);
    Running handler = running.remove(attempt);
    Session.same("Being told of a lapse", attempt.lapsed, handler.toldOfLapse().get());
    Session.same("The settle", model.settle(attempt, outcome), handler.delivery().settle(outcome));
  }

  void extendLease(Model.Attempt attempt, Duration duration) {
    session.begin("extend", attempt.copy.message.name(), duration);
    Session.same(
        "The extension",
        model.extendLease(attempt, duration),
        running.get(attempt).delivery().extendLease(duration));
  }
}
