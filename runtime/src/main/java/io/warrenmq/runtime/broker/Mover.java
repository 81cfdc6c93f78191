package io.warrenmq.runtime.broker;

import static java.util.Objects.requireNonNull;

import io.warrenmq.OutgoingMetadata;
import io.warrenmq.runtime.backend.DeathReason;
import io.warrenmq.runtime.backend.Destination;
import io.warrenmq.runtime.broker.index.Slots;
import io.warrenmq.runtime.broker.index.SortedSlots;
import io.warrenmq.runtime.broker.records.Body;
import io.warrenmq.runtime.broker.records.Contents;
import io.warrenmq.runtime.broker.records.History;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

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
    Contents cover = body.cover();
    List<Queue> targets = engine.bindings.route(exchange, cover.envelope(), cover.moreKeys());
    if (targets.isEmpty() && exchange.needsAMatch()) {
      holder.doom(slot, DeathReason.UNROUTABLE);
      return true;
    }
    return transfer(slot, body, cover, Arrival.of(cover, entries.due(slot), true), targets);
  }

  /** For a doomed entry. Returns false for want of room. */
  boolean deadLetter(int slot, Body body) {
    Queue from = entries.queue(slot);
    DeathReason reason = requireNonNull(entries.doom(slot));
    long now = engine.freshNow();
    Contents cover = body.cover();
    History history =
        body.history().died(from.name(), reason, cover.route(), now, entries.attempts(slot));
    Body rerouted = body.with(history.routed(deadLetterRoute(from, cover)));
    List<Queue> targets = routeDeadLetter(from, rerouted);
    boolean moved = true;
    if (!targets.isEmpty()) {
      moved = transfer(slot, rerouted, cover, Arrival.rerouted(cover, now), targets);
    } else if (from.rules().kept().includes(reason)) {
      targets = List.of(engine.catalog.ensureDeadLetterQueue(from));
      moved =
          transfer(
              slot, body.with(history), cover, Arrival.dead(cover, now, from.address()), targets);
    } else {
      engine.ledger.remove(slot);
    }
    if (moved) {
      from.totals.countDeadLettered();
    }
    if (moved && from.rules().kept().includes(reason)) {
      notices.died(body.id(), from.address(), history, targets);
    }
    return moved;
  }

  /** Null unless the queue has a dead-letter exchange. */
  private static History.@Nullable Route deadLetterRoute(Queue from, Contents cover) {
    Destination to = from.policy().deadLetters();
    String key = from.policy().deadLetterRoutingKey();
    return to == null || to.isQueue()
        ? null
        : new History.Route(to.name(), key == null ? cover.envelope().routingKey() : key);
  }

  /** Never round a circle that no consumer can end. */
  private List<Queue> routeDeadLetter(Queue from, Body body) {
    History.Route route = body.history().route();
    if (route == null) {
      return List.of();
    }
    Exchange exchange = engine.catalog.findExchange(route.exchange());
    Contents cover = body.cover();
    List<String> moreKeys =
        from.policy().deadLetterRoutingKey() == null ? cover.moreKeys() : List.of();
    List<Queue> targets = new ArrayList<>();
    if (exchange != null) {
      targets = engine.bindings.route(exchange, cover.envelope(), moreKeys);
    } else if (route.exchange().isEmpty()) {
      targets = engine.bindings.queuesNamed(route.key(), moreKeys);
    }
    targets.removeIf(target -> body.history().isCirclingBackTo(target.name()));
    if (from.rules().clientsOwn()) {
      return targets;
    }
    // Its own queue would only fail it again, and a temporary one cannot be trusted to keep it.
    targets.remove(from);
    return targets.stream().allMatch(target -> target.temporary) ? List.of() : targets;
  }

  /** Sends a waiting dead letter to a queue or an exchange anew. Returns false for want of room. */
  boolean redrive(int slot, Body body, Queue to) {
    Contents cover = body.cover();
    Body fresh = body.with(History.NONE.routed(body.history().route()));
    return transfer(slot, fresh, cover, Arrival.of(cover, engine.freshNow(), true), List.of(to));
  }

  private boolean transfer(
      int slot, Body body, Contents cover, Arrival arrival, List<Queue> targets) {
    if ((targets.size() > 1 && engine.admission.isIndexOverfull())
        || engine.space.forCopy(engine.ledger.bytesToPut(body, targets.size() + 1))
            != Space.Room.YES) {
      return false;
    }
    OutgoingMetadata metadata = cover.envelope().metadata();
    engine.intake.schedule(engine.intake.place(body, metadata, arrival, targets, new int[] {slot}));
    return true;
  }
}
