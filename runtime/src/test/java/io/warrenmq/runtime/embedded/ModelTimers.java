package io.warrenmq.runtime.embedded;

import io.warrenmq.runtime.backend.model.DeathReason;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Outcome;
import io.warrenmq.runtime.backend.policy.QueuePolicy;
import io.warrenmq.runtime.support.Micros;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** What the {@link Model} does as time passes: lapses, expiry, routing and dead letters. */
final class ModelTimers {
  private static final Outcome LAPSE =
      new Outcome.Retry("The lease lapsed before the handler ended", null);

  private final Model model;
  private final ModelStore store;

  ModelTimers(Model model) {
    this.model = model;
    store = model.store;
  }

  /** Does all that is due, as a step of its own, and returns whether there was anything. */
  boolean run() {
    store.step++;
    boolean any = false;
    for (Model.Attempt attempt : model.attempts) {
      if (!attempt.lapsed && attempt.leaseEnd <= model.time.steady) {
        attempt.lapsed = true;
        model.conclude(attempt.copy, LAPSE);
        any = true;
      }
    }
    for (; store.copies.stream().anyMatch(this::mustLeave); any = true) {
      Copy copy = Collections.min(store.select(this::mustLeave), Model.BY_DUE);
      if (copy.pendingDeathReason != null) {
        deadLetter(copy);
      } else if (copy.at.isQueue()) {
        pendingDeathReason(copy, DeathReason.EXPIRED);
      } else {
        route(copy);
      }
    }
    return any;
  }

  private boolean mustLeave(Copy copy) {
    if (!copy.isWaiting() || copy.pendingDeathReason != null) {
      return copy.pendingDeathReason != null;
    }
    if (!copy.at.isQueue()) {
      return copy.isDue(model.time.wall) && !store.definitions.get(copy.at);
    }
    long age = model.time.wall - copy.ttlStart;
    Duration ofQueue = model.policy(copy.at).ttl();
    return (copy.ttl != 0 && age >= copy.ttl) || (ofQueue != null && age >= Micros.of(ofQueue));
  }

  private void pendingDeathReason(Copy copy, DeathReason reason) {
    copy.pendingDeathReason = reason;
    store.update(copy);
  }

  private void route(Copy held) {
    List<Destination> targets = model.route(held.at, held.routingKey, held.message);
    if (model.isUnroutable(held.at, targets)) {
      pendingDeathReason(held, DeathReason.UNROUTABLE);
      return;
    }
    List<Copy> copies =
        targets.stream()
            .map(at -> model.arrival(held.message, held.routingKey, at, held.due))
            .toList();
    for (Copy copy : copies) {
      copy.immediate = true;
      copy.cameFrom = held.at;
    }
    store.replace(held, copies);
  }

  private void deadLetter(Copy old) {
    Set<String> expiredIn = new HashSet<>();
    if (old.pendingDeathReason == DeathReason.EXPIRED) {
      expiredIn.add(old.at.name());
      expiredIn.addAll(old.death == null ? Set.of() : old.death.expiredIn());
    }
    QueuePolicy policy = model.policy(old.at);
    String key = Objects.requireNonNullElse(policy.deadLetterRoutingKey(), old.routingKey);
    List<Copy> copies = new ArrayList<>();
    if (policy.deadLetters() != null && !policy.deadLetters().isQueue()) {
      model.route(policy.deadLetters(), key, old.message).stream()
          .filter(at -> !at.equals(old.at) && !expiredIn.contains(at.name()))
          .forEach(at -> copies.add(model.arrival(old.message, key, at, model.time.wall)));
    }
    if (copies.isEmpty()) {
      Copy dead =
          model.arrival(old.message, old.routingKey, model.deadQueue(old.at), model.time.wall);
      dead.priority = 0;
      dead.origin = old.at;
      store.ensure(dead.at);
      copies.add(dead);
    }
    for (Copy copy : copies) {
      copy.ttl = 0;
      copy.failure = old.failure;
      copy.death = new Copy.Death(old.pendingDeathReason, old.attempts, model.time.wall, expiredIn);
    }
    store.replace(old, copies);
  }
}
