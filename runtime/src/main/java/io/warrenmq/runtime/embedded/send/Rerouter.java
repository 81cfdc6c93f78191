package io.warrenmq.runtime.embedded.send;

import static java.util.Objects.requireNonNull;

import io.warrenmq.OutgoingMetadata;
import io.warrenmq.runtime.backend.model.DeathReason;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.policy.DeadLetterLog;
import io.warrenmq.runtime.backend.policy.DeadLetterRouting;
import io.warrenmq.runtime.embedded.index.SlotList;
import io.warrenmq.runtime.embedded.index.Slots;
import io.warrenmq.runtime.embedded.index.SortedSlots;
import io.warrenmq.runtime.embedded.loop.FaultLog;
import io.warrenmq.runtime.embedded.loop.Loop;
import io.warrenmq.runtime.embedded.loop.TimerQueue;
import io.warrenmq.runtime.embedded.queue.EntryStatus;
import io.warrenmq.runtime.embedded.queue.EntryTable;
import io.warrenmq.runtime.embedded.queue.QueueState;
import io.warrenmq.runtime.embedded.records.Body;
import io.warrenmq.runtime.embedded.records.Contents;
import io.warrenmq.runtime.embedded.records.History;
import io.warrenmq.runtime.embedded.storage.BodyLoader;
import io.warrenmq.runtime.embedded.storage.BrokerLimits;
import io.warrenmq.runtime.embedded.storage.DiskBudget;
import io.warrenmq.runtime.embedded.storage.RecordWriter;
import io.warrenmq.runtime.embedded.topology.Exchange;
import io.warrenmq.runtime.embedded.topology.QueueRegistry;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Dead-letters, redrives, and routes an exchange's delayed messages once they are due. Each loads
 * the body, checks that the entry is unchanged, and writes one record that removes it and adds
 * others.
 */
public final class Rerouter {
  private final Loop loop;
  private final EntryTable entries;
  private final QueueRegistry registry;
  private final Enqueuer enqueuer;
  private final BodyLoader loader;
  private final RecordWriter writer;
  private final DiskBudget disk;
  private final BrokerLimits limits;
  private final DeadLetterLog log = new DeadLetterLog(FaultLog.LOG);
  private final TimerQueue.Timer logPeriodEnd;
  private final Set<QueueState> waiting = new LinkedHashSet<>();
  private boolean loading;

  public Rerouter(
      Loop loop,
      EntryTable entries,
      QueueRegistry registry,
      Enqueuer enqueuer,
      BodyLoader loader,
      RecordWriter writer,
      DiskBudget disk,
      BrokerLimits limits) {
    this.loop = loop;
    this.entries = entries;
    this.registry = registry;
    this.enqueuer = enqueuer;
    this.loader = loader;
    this.writer = writer;
    this.disk = disk;
    this.limits = limits;
    logPeriodEnd = loop.realTimers.create(log::endPeriod);
  }

  /** Has {@link #work} visit the queue, if it has entries to dead-letter or to route. */
  public void addIfPending(QueueState queue) {
    if (!queue.isDeleted() && !toMove(queue).isEmpty()) {
      waiting.add(queue);
    }
  }

  private static SortedSlots toMove(QueueState queue) {
    return queue.isExchange() && !queue.paused && !queue.ready.isEmpty()
        ? queue.ready
        : queue.deadLettering;
  }

  public boolean hasWork() {
    return !loading && !waiting.isEmpty();
  }

  /** One batch at a time, from each queue in turn. */
  public void work() {
    if (!hasWork()) {
      return;
    }
    QueueState queue = waiting.iterator().next();
    waiting.remove(queue);
    SlotList batch = new SlotList();
    long bytes = 0;
    for (SortedSlots.Walk walk = toMove(queue).after(Long.MIN_VALUE, 0);
        walk.slot() != Slots.NONE
            && bytes < BodyLoader.BATCH_BYTES
            && batch.size() < BodyLoader.BATCH_ENTRIES;
        walk.advance()) {
      batch.add(walk.slot());
      bytes += entries.length(walk.slot());
    }
    loading = true;
    loader.load(
        batch.toArray(),
        this::move,
        () -> {
          loading = false;
          addIfPending(queue);
        });
  }

  private boolean move(int slot, Body body) {
    QueueState queue = entries.queue(slot);
    if (queue.isDeleted()) {
      return true;
    }
    if (entries.status(slot) == EntryStatus.DEAD_LETTERING) {
      return deadLetter(slot, body);
    }
    boolean due = queue.isExchange() && !queue.paused && entries.status(slot) == EntryStatus.READY;
    return !due || route(slot, body);
  }

  private boolean route(int slot, Body body) {
    QueueState delayedMessages = entries.queue(slot);
    Exchange exchange = registry.exchange(delayedMessages.name());
    Contents contents = body.withoutBody();
    List<QueueState> targets =
        registry.bindings.route(exchange, contents.envelope(), contents.moreKeys());
    if (targets.isEmpty() && exchange.needsAMatch()) {
      delayedMessages.markForDeadLettering(slot, DeathReason.UNROUTABLE);
      return true;
    }
    return transfer(slot, body, contents, NewEntry.of(contents, entries.due(slot), true), targets);
  }

  /** For an entry with a pending death reason. Returns false if there is no room. */
  public boolean deadLetter(int slot, Body body) {
    QueueState from = entries.queue(slot);
    DeathReason reason = requireNonNull(entries.pendingDeathReason(slot));
    long now = loop.refreshNow();
    int attempts = entries.attempts(slot);
    Contents contents = body.withoutBody();
    History history = body.history().died(from.name(), reason, contents.route(), now, attempts);
    Body rerouted = body.with(history.routed(deadLetterRoute(from, contents)));
    List<QueueState> targets = routeDeadLetter(from, rerouted);
    boolean moved = true;
    if (!targets.isEmpty()) {
      moved = transfer(slot, rerouted, contents, NewEntry.rerouted(contents, now), targets);
    } else if (from.effectivePolicy().keepsDeadLetter(reason)) {
      targets = List.of(registry.ensureDeadLetterQueue(from));
      NewEntry dead = NewEntry.dead(contents, now, from.address());
      moved = transfer(slot, body.with(history), contents, dead, targets);
    } else {
      writer.remove(slot);
    }
    if (moved) {
      from.totals.countDeadLettered();
    }
    if (moved && from.effectivePolicy().keepsDeadLetter(reason)) {
      String to = targets.get(0).address() + (targets.size() == 1 ? "" : " and others");
      logPeriodEnd.fireIn(DeadLetterLog.PERIOD_MICROS);
      log.died(body.id(), from.address(), to, reason.label(), attempts, history.lastFailure());
    }
    return moved;
  }

  /** Null unless the queue has a dead-letter exchange. */
  private static History.@Nullable Route deadLetterRoute(QueueState from, Contents contents) {
    Destination to = DeadLetterRouting.exchange(from.policy());
    String key = DeadLetterRouting.routingKey(from.policy(), contents.envelope().routingKey());
    return to == null ? null : new History.Route(to.name(), key);
  }

  /** Leaves out queues that would send the message round a dead-letter loop for ever. */
  private List<QueueState> routeDeadLetter(QueueState from, Body body) {
    History.Route route = body.history().route();
    if (route == null) {
      return List.of();
    }
    Exchange exchange = registry.findExchange(route.exchange());
    Contents contents = body.withoutBody();
    List<String> moreKeys =
        from.policy().deadLetterRoutingKey() == null ? contents.moreKeys() : List.of();
    List<QueueState> targets = new ArrayList<>();
    if (exchange != null) {
      targets = registry.bindings.route(exchange, contents.envelope(), moreKeys);
    } else if (route.exchange().isEmpty()) {
      targets = registry.bindings.queuesNamed(route.key(), moreKeys);
    }
    targets.removeIf(target -> body.history().isCirclingBackTo(target.name()));
    return from.effectivePolicy().clientDeclared()
        ? targets
        : DeadLetterRouting.targets(targets, from, target -> target.temporary);
  }

  /** Sends a dead letter back to its queue or exchange. Returns false if there is no room. */
  public boolean redrive(int slot, Body body, QueueState to) {
    Contents contents = body.withoutBody();
    Body fresh = body.with(History.NONE.routed(body.history().route()));
    return transfer(
        slot, fresh, contents, NewEntry.of(contents, loop.refreshNow(), true), List.of(to));
  }

  private boolean transfer(
      int slot, Body body, Contents contents, NewEntry newEntry, List<QueueState> targets) {
    if ((targets.size() > 1 && limits.isIndexOverfull())
        || disk.forCopy(writer.bytesToPut(body, targets.size() + 1)) != DiskBudget.Room.YES) {
      return false;
    }
    OutgoingMetadata metadata = contents.envelope().metadata();
    enqueuer.schedule(enqueuer.addEntries(body, metadata, newEntry, targets, new int[] {slot}));
    return true;
  }
}
