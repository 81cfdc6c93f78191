package io.warrenmq.runtime.embedded.queue;

import static java.util.Objects.requireNonNull;

import io.warrenmq.runtime.backend.metrics.Totals;
import io.warrenmq.runtime.backend.model.DeathReason;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.policy.QueuePolicy;
import io.warrenmq.runtime.embedded.index.SlotList;
import io.warrenmq.runtime.embedded.index.SortedSlots;
import io.warrenmq.runtime.embedded.loop.Loop;
import io.warrenmq.runtime.embedded.loop.TimerQueue;
import io.warrenmq.runtime.embedded.records.EntryState;
import io.warrenmq.runtime.embedded.records.QueueOptions;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The entries of one queue, or the delayed messages of one exchange, by {@link EntryStatus}. A
 * scheduled entry's sort key must not change: {@link #unschedule} it, change it, and {@link
 * #schedule} it.
 */
public final class QueueState {
  /** An empty queue's memory. */
  private static final int BYTES = 1780;

  /** Counts the dead letters from one origin. They all share this instance of the origin. */
  private record DeadCount(Destination origin, int count) {}

  /** Makes a queue that has no name yet. */
  public interface Factory {
    QueueState create(long id, boolean temporary);
  }

  /** What a queue tells and asks of the layer that delivers its entries. */
  public interface Dispatch {
    void policyChanged();

    void queueDeleted();

    /** Whether a consumer could take one more entry besides those that are ready. */
    boolean hasSpareRoom();
  }

  public final long id;
  public final boolean temporary;
  public final SortedSlots delayed;
  public final SortedSlots ready;
  public final SortedSlots blocked;
  public final SortedSlots deadLettering;
  public final Groups groups;

  public final Totals totals = new Totals();

  public boolean paused;
  public boolean declared;

  /** A send waits for room here, and its sender's own inputs may hold all memory for deliveries. */
  public boolean holdsUpSender;

  private final Loop loop;
  private final Consumer<QueueState> onWake;
  private final EntryTable entries;
  private final SortedSlots expiring;
  private final TimerQueue.Timer timer;
  private final Map<Destination, DeadCount> deadByOrigin = new HashMap<>();
  private @Nullable Dispatch dispatch;
  private @Nullable Destination address;
  private EffectivePolicy effectivePolicy = EffectivePolicy.of(QueuePolicy.DEFAULT);
  private @Nullable QueueOptions options;
  private long ttl = TimerQueue.NEVER;
  private boolean deleted;
  private boolean woken;
  private int indexBytes;
  private int size;
  private long bytes;
  private long latestImmediateDue;

  /** Usable once {@link #define} has been called. Replay may add entries before that. */
  public QueueState(
      long id, boolean temporary, Loop loop, EntryTable entries, Consumer<QueueState> onWake) {
    this.id = id;
    this.temporary = temporary;
    this.loop = loop;
    this.entries = entries;
    this.onWake = onWake;
    delayed = new SortedSlots(entries.byDue);
    ready = new SortedSlots(entries.byPriority);
    blocked = new SortedSlots(entries.byPriority);
    deadLettering = new SortedSlots(entries.byPriority);
    expiring = new SortedSlots(entries.byExpiry);
    groups = new Groups(entries, this);

    timer = loop.wallTimers.create(this::wake);
  }

  /** Call once, before {@link #define}. */
  public void attach(Dispatch newDispatch) {
    dispatch = newDispatch;
  }

  public Dispatch dispatch() {
    return requireNonNull(dispatch);
  }

  public void define(
      Destination address,
      EffectivePolicy effectivePolicy,
      @Nullable QueueOptions options,
      int declarationBytes) {
    setIndexBytes(BYTES + declarationBytes);
    this.address = address;
    this.effectivePolicy = effectivePolicy;
    this.options = options;
    setTtl(policy().ttl() == null ? TimerQueue.NEVER : EntryTable.ttlMicros(policy().ttl()));
    dispatch().policyChanged();
  }

  /** What the queue itself counts for against the index limit. */
  private void setIndexBytes(int newBytes) {
    entries.account(newBytes - indexBytes);
    indexBytes = newBytes;
  }

  private void setTtl(long newTtl) {
    SlotList scheduled = new SlotList();
    if (newTtl != ttl) {
      Stream.of(delayed, ready, blocked).forEach(slots -> slots.forEach(scheduled::add));
    }
    Arrays.stream(scheduled.toArray()).forEach(this::ignoreExpiry);
    ttl = newTtl;
    Arrays.stream(scheduled.toArray()).forEach(this::watchExpiry);
  }

  public void markDeleted() {
    deleted = true;
    timer.cancel();
    setIndexBytes(0);
    dispatch().queueDeleted();
  }

  public boolean isDeleted() {
    return deleted;
  }

  public boolean isDefined() {
    return address != null;
  }

  public Destination address() {
    return requireNonNull(address);
  }

  public String name() {
    return address().name();
  }

  public boolean isExchange() {
    return !address().isQueue();
  }

  public EffectivePolicy effectivePolicy() {
    return effectivePolicy;
  }

  public QueuePolicy policy() {
    return effectivePolicy.policy();
  }

  /** Null unless a listener's client declared the queue. */
  public @Nullable QueueOptions options() {
    return options;
  }

  long ttl() {
    return ttl;
  }

  public long storedId() {
    return temporary ? EntryState.TEMPORARY : id;
  }

  /** The number of its entries, in any status. */
  public int size() {
    return size;
  }

  public int deadLettersFrom(Destination origin) {
    DeadCount dead = deadByOrigin.get(origin);
    return dead == null ? 0 : dead.count();
  }

  /** Counts an entry in or out, and returns the shared instance of its origin. */
  @Nullable Destination count(@Nullable Destination origin, int change) {
    size += change;
    if (origin == null) {
      return null;
    }
    DeadCount dead =
        deadByOrigin.merge(
            origin,
            new DeadCount(origin, change),
            (old, more) ->
                old.count() + change == 0
                    ? null
                    : new DeadCount(old.origin(), old.count() + change));
    return dead == null ? null : dead.origin();
  }

  /** The size of its entries' bodies. Counted only if the queue limits it. */
  public long bytes() {
    return bytes;
  }

  void countBytes(int change) {
    bytes += change;
  }

  /** Call for a new entry, before it is scheduled. */
  public void grantZeroTtlGrace(int slot) {
    if (entries.hasZeroTtl(slot) && dispatch().hasSpareRoom()) {
      entries.set(slot, EntryTable.ZERO_TTL_GRACE, true);
    }
  }

  /** Queues a waiting entry for the move to its dead-letter target. */
  public void markForDeadLettering(int slot, DeathReason reason) {
    unschedule(slot);
    entries.setPendingDeathReason(slot, reason);
    entries.setCountedBytes(slot, 0);
    schedule(slot);
  }

  /** The due time of a message that is due now. It keeps the send order if the clock goes back. */
  public long immediateDue(long now) {
    latestImmediateDue = size == 0 ? now : Math.max(latestImmediateDue, now);
    return latestImmediateDue;
  }

  /** Gives an unscheduled entry the status that its due time, group and death reason call for. */
  public void schedule(int slot) {
    Groups.Group group = groupOf(slot);
    if (entries.pendingDeathReason(slot) != null) {
      setStatus(slot, EntryStatus.DEAD_LETTERING);
    } else {
      watchExpiry(slot);
      if (!entries.isDue(slot, loop.now())) {
        setStatus(slot, EntryStatus.DELAYED);
        timer.fireBy(entries.due(slot));
      } else {
        setStatus(
            slot, group == null || groups.isIdle(group) ? EntryStatus.READY : EntryStatus.BLOCKED);
      }
      noteImmediateDue(slot);
    }
    if (group != null) {
      groups.scheduled(group, slot);
    }
  }

  /** Keeps later sends from getting an earlier due time than this entry, if it was due at once. */
  public void noteImmediateDue(int slot) {
    if (entries.has(slot, EntryState.IMMEDIATE)) {
      latestImmediateDue = Math.max(latestImmediateDue, entries.due(slot));
    }
  }

  private void watchExpiry(int slot) {
    long expiresAt = entries.expiresAt(slot);
    if (expiresAt != TimerQueue.NEVER) {
      entries.set(slot, EntryTable.EXPIRING, true);
      expiring.add(slot);
      timer.fireBy(expiresAt);
    }
  }

  /** The entry's group is blocked until the entry is scheduled again or freed. */
  public void unschedule(int slot) {
    Groups.Group group = groupOf(slot);
    if (group != null) {
      groups.unscheduled(group, slot);
    }
    ignoreExpiry(slot);
    setStatus(slot, EntryStatus.UNSCHEDULED);
  }

  private void ignoreExpiry(int slot) {
    if (entries.has(slot, EntryTable.EXPIRING)) {
      entries.set(slot, EntryTable.EXPIRING, false);
      expiring.remove(slot);
    }
  }

  /** Changes only the status, and leaves the entry's group and expiry alone. */
  public void setStatus(int slot, EntryStatus status) {
    SortedSlots from = slotsAt(entries.status(slot));
    if (from != null) {
      from.remove(slot);
    }
    entries.setStatus(slot, status);
    SortedSlots to = slotsAt(status);
    if (to != null) {
      to.add(slot);
    }
    if (status == EntryStatus.READY || status == EntryStatus.DEAD_LETTERING) {
      wake();
    }
  }

  private @Nullable SortedSlots slotsAt(EntryStatus status) {
    return switch (status) {
      case DELAYED -> delayed;
      case READY -> ready;
      case BLOCKED -> blocked;
      case DEAD_LETTERING -> deadLettering;
      case UNSCHEDULED, UNCOMMITTED, DELIVERING -> null;
    };
  }

  private Groups.@Nullable Group groupOf(int slot) {
    Groups.Group group = entries.group(slot);
    return group == null || isExchange() ? null : group;
  }

  /** Withdraws the entry's delivery, if it has one. Returns false if a handler has claimed it. */
  public boolean takeBack(int slot) {
    Reservation reservation = entries.reservation(slot);
    return reservation == null || reservation.withdraw();
  }

  public void wake() {
    if (!woken) {
      woken = true;
      onWake.accept(this);
    }
  }

  /**
   * For a queue that was woken: moves the entries that have fallen due or expired. If that takes
   * the whole budget, the queue wakes itself again.
   *
   * @return how much of the budget it used
   */
  public int work(int budget) {
    int used = processDue(budget);
    woken = false;
    if (used == budget) {
      wake();
    } else if (!deleted) {
      timer.fireBy(nextChangeAt());
    }
    return used;
  }

  /** Returns whether all that is due is ready, and nothing that has expired is. */
  public boolean catchUp(int budget) {
    loop.refreshNow();
    return processDue(budget) < budget;
  }

  private int processDue(int budget) {
    int used = 0;
    long now = loop.now();
    for (; !deleted && used < budget && nextChangeAt() <= now; used++) {
      if (nextDueAt() <= now) {
        int slot = delayed.first();
        unschedule(slot);
        schedule(slot);
      } else {
        expire(expiring.first());
      }
    }
    return used;
  }

  private void expire(int slot) {
    if (takeBack(slot)) {
      markForDeadLettering(slot, DeathReason.EXPIRED);
    } else {
      ignoreExpiry(slot);
    }
  }

  private long nextDueAt() {
    return delayed.isEmpty() ? TimerQueue.NEVER : entries.due(delayed.first());
  }

  private long nextChangeAt() {
    return Math.min(
        nextDueAt(), expiring.isEmpty() ? TimerQueue.NEVER : entries.expiresAt(expiring.first()));
  }
}
