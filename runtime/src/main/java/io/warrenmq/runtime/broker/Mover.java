package io.warrenmq.runtime.broker;

import static java.util.Objects.requireNonNull;

import io.warrenmq.runtime.backend.DeathReason;
import io.warrenmq.runtime.backend.Destination;
import io.warrenmq.runtime.backend.Envelope;
import io.warrenmq.runtime.broker.index.Slots;
import io.warrenmq.runtime.broker.index.SortedSlots;
import io.warrenmq.runtime.broker.records.Body;
import io.warrenmq.runtime.broker.records.History;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Dead-letters, routes what an exchange has held, and redrives. Each is the same: load the body,
 * check again, and write one record that removes one entry and adds others.
 */
final class Mover {
  private final Engine engine;
  private final Entries entries;
  private final DeathNotices notices;
  private final Set<Queue> waiting = new LinkedHashSet<>();
  private boolean loading;

  Mover(Engine engine) {
    this.engine = engine;
    entries = engine.entries;
    notices = new DeathNotices(engine.realAlarms);
  }

  void consider(Queue queue) {
    if (!queue.isDeleted() && !toMove(queue).isEmpty()) {
      waiting.add(queue);
    }
  }

  private static SortedSlots toMove(Queue queue) {
    return queue.isExchange() && !queue.paused && !queue.ready.isEmpty()
        ? queue.ready
        : queue.leaving;
  }

  boolean hasWork() {
    return !loading && !waiting.isEmpty();
  }

  /** One batch at a time, from each queue in turn. */
  void work() {
    if (!hasWork()) {
      return;
    }
    Queue queue = waiting.iterator().next();
    waiting.remove(queue);
    SlotList batch = new SlotList();
    long bytes = 0;
    for (SortedSlots.Walk walk = toMove(queue).after(Long.MIN_VALUE, 0);
        walk.slot() != Slots.NONE
            && bytes < Loader.BATCH_BYTES
            && batch.size() < Loader.BATCH_ENTRIES;
        walk.advance()) {
      batch.add(walk.slot());
      bytes += entries.length(walk.slot());
    }
    loading = true;
    engine.loader.load(
        batch.toArray(),
        this::move,
        () -> {
          loading = false;
          consider(queue);
        });
  }

  private boolean move(int slot, Body body) {
    Queue queue = entries.queue(slot);
    if (queue.isDeleted()) {
      return true;
    }
    if (entries.place(slot) == Place.LEAVING) {
      return deadLetter(slot, body);
    }
    boolean due = queue.isExchange() && !queue.paused && entries.place(slot) == Place.READY;
    return !due || route(slot, body);
  }

  private boolean route(int slot, Body body) {
    Queue holder = entries.queue(slot);
    Exchange exchange = engine.catalog.exchange(holder.name());
    Envelope cover = body.cover();
    List<Queue> targets =
        engine.catalog.route(exchange, cover.routingKey(), cover.metadata().getHeaders());
    if (targets.isEmpty() && exchange.needsAMatch()) {
      holder.lift(slot);
      entries.setDoom(slot, DeathReason.UNROUTABLE);
      holder.schedule(slot);
      return true;
    }
    return transfer(
        slot, body, cover, Arrival.of(cover.metadata(), entries.due(slot), true), targets);
  }

  /** For a doomed entry. Returns false for want of room. */
  boolean deadLetter(int slot, Body body) {
    Queue from = entries.queue(slot);
    if (from.temporary) {
      engine.ledger().remove(slot);
      return true;
    }
    DeathReason reason = requireNonNull(entries.doom(slot));
    long now = engine.freshNow();
    History history = body.history().died(from.name(), reason, now, entries.attempts(slot));
    Body routed = body.with(history.routedBy(from.policy().deadLetterRoutingKey()));
    Envelope cover = routed.cover();
    List<Queue> targets = routeDeadLetter(from, cover, history);
    boolean moved;
    if (targets.isEmpty()) {
      // With no priority, a dead-letter queue is in the order of death.
      targets = List.of(engine.catalog.ensureQueue(from.policy().deadLetterQueue(from.name())));
      moved =
          transfer(
              slot,
              body.with(history),
              cover,
              new Arrival(now, true, 0, 0, from.address()),
              targets);
    } else {
      moved =
          transfer(
              slot,
              routed,
              cover,
              new Arrival(now, true, cover.metadata().getPriority(), 0, null),
              targets);
    }
    if (moved) {
      notices.died(body.id(), from.address(), history, targets);
    }
    return moved;
  }

  /** Never back into the same queue, nor round a circle of expiries, as neither would ever end. */
  private List<Queue> routeDeadLetter(Queue from, Envelope cover, History history) {
    Destination to = from.policy().deadLetters();
    Exchange exchange = to == null || to.isQueue() ? null : engine.catalog.findExchange(to.name());
    if (exchange == null) {
      return List.of();
    }
    List<Queue> targets =
        engine.catalog.route(exchange, cover.routingKey(), cover.metadata().getHeaders());
    targets.removeIf(target -> target == from || history.onlyExpiredSince(target.name()));
    // A temporary queue may hear of it, but cannot be trusted to keep it.
    return targets.stream().allMatch(target -> target.temporary) ? List.of() : targets;
  }

  /** Sends a waiting dead letter to a queue or an exchange anew. Returns false for want of room. */
  boolean redrive(int slot, Body body, Queue to) {
    Envelope cover = body.cover();
    Body fresh = body.with(History.NONE.routedBy(body.history().routingKey()));
    return transfer(
        slot, fresh, cover, Arrival.of(cover.metadata(), engine.freshNow(), true), List.of(to));
  }

  private boolean transfer(
      int slot, Body body, Envelope cover, Arrival arrival, List<Queue> targets) {
    if (engine.space().forCopy(engine.ledger().bytesToPut(body, targets.size() + 1))
        != Space.Room.YES) {
      return false;
    }
    engine.intake.schedule(
        engine.intake.place(body, cover.metadata(), arrival, targets, new int[] {slot}));
    return true;
  }
}
