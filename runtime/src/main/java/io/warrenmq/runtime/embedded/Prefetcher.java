package io.warrenmq.runtime.embedded;

import io.warrenmq.runtime.backend.policy.QueuePolicy;
import io.warrenmq.runtime.embedded.index.SlotList;
import io.warrenmq.runtime.embedded.records.Body;
import io.warrenmq.runtime.support.Micros;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Takes one queue's ready entries to its consumers. An offer is staged until its body is loaded,
 * its message is synced and it is written as taken; then it is published to the {@link
 * DeliveryBuffer}.
 */
final class Prefetcher {
  /** The most offers that no consumer has yet. */
  private static final int AHEAD = 512;

  private static final ByteBuffer NO_BYTES = ByteBuffer.allocate(0);

  final Engine engine;
  final QueueState queue;
  final DeliveryBuffer handoff;
  final Leases leases;
  final QueueConsumers audience;

  private final EntryTable entries;
  private final BodyMemory memory;
  private final ArrayDeque<EmbeddedDelivery> staged = new ArrayDeque<>(0);
  private final List<EmbeddedDelivery> offers = new ArrayList<>();
  private volatile long leaseMicros;
  private volatile @Nullable RateLimiter limiter;

  private long bytes;

  Prefetcher(Engine engine, QueueState queue) {
    this.engine = engine;
    this.queue = queue;
    entries = engine.entries;
    memory = engine.bodyMemory;
    leases = new Leases(engine, this);
    audience = new QueueConsumers(engine, this);
    handoff = new DeliveryBuffer(this);
  }

  void apply(QueuePolicy policy) {
    leaseMicros = Micros.of(policy.lease());
    limiter =
        policy.rateLimit() == null ? null : new RateLimiter(policy.rateLimit(), engine, queue);
  }

  long leaseMicros() {
    return leaseMicros;
  }

  List<EmbeddedDelivery> offers() {
    return offers;
  }

  boolean holds(EmbeddedDelivery offer) {
    return offer.indexInFeed < offers.size() && offers.get(offer.indexInFeed) == offer;
  }

  int inFlight() {
    int count = 0;
    for (EmbeddedDelivery offer : offers) {
      count += offer.isReserved() ? 0 : 1;
    }
    return count;
  }

  /** On the handler's thread. */
  void claimed(EmbeddedDelivery offer, long at) {
    RateLimiter rate = limiter;
    if (rate != null) {
      post(() -> rate.charge(offer, at));
    }
  }

  /** From any thread. */
  void post(Runnable action) {
    engine.mailbox.post(
        unused -> {
          action.run();
          return true;
        });
  }

  /** From any thread. The action runs after that much real time. */
  void postIn(long micros, Runnable action) {
    post(() -> engine.realAlarms.create(action).ringIn(micros));
  }

  /** From any thread, when a change to the handoff was cut short and an offer may be lost in it. */
  void abort(Error cause) {
    engine.mailbox.abort(cause);
  }

  /** Reserves ready entries as far as the limits allow, and returns how many. */
  int fill() {
    SlotList reserved = new SlotList();
    if (audience.size() > 0 && isOpen() && !yieldsToCompaction()) {
      // Topping up in large steps keeps reads and records in batches.
      boolean toppingUp = ahead() <= AHEAD / 2;
      while (!queue.ready.isEmpty() && engine.trials.admits(this, queue.ready.first())) {
        if (hasRoom(queue.ready.first(), toppingUp ? AHEAD : AHEAD / 2)) {
          EmbeddedDelivery offer = reserve(queue.ready.first());
          staged.add(offer);
          reserved.add(offer.slot);
        } else if (!makeWayFor(queue.ready.first())) {
          break;
        }
      }
    }
    engine.trials.filled(this);
    memory.doneAsking(queue);
    if (reserved.size() > 0) {
      leases.started();
      engine.feeds.staged(this);
      engine.loader.load(reserved.toArray(), this::loaded, () -> {});
    }
    return reserved.size();
  }

  boolean hasMemoryToPoll() {
    return queue.ready.isEmpty()
        || memory.allowsPoll(bytes, EmbeddedDelivery.bytesOf(entries, queue.ready.first()));
  }

  /** Reserves entries that will not pass through the handoff. The caller loads them. */
  List<EmbeddedDelivery> poll(int most) {
    List<EmbeddedDelivery> polled = new ArrayList<>();
    for (int i = 0; i < most && ahead() > 0; i++) {
      EmbeddedDelivery first = handoff.first();
      if (first != null || !staged.isEmpty()) {
        withdraw(first != null ? first : staged.getFirst());
      }
    }
    long polledBytes = 0;
    while (isOpen()
        && !queue.ready.isEmpty()
        && polled.size() < most
        && polledBytes < BodyLoader.BATCH_BYTES
        && (polled.isEmpty() || hasMemoryToPoll())
        && isWithinRate()) {
      EmbeddedDelivery offer = reserve(queue.ready.first());
      polled.add(offer);
      polledBytes += offer.bytes;
    }
    leases.started();
    return polled;
  }

  private boolean isOpen() {
    return !queue.paused && !queue.isDeleted() && !engine.feeds.isStopped();
  }

  private boolean isWithinRate() {
    RateLimiter rate = limiter;
    return rate == null || rate.allowsAnother();
  }

  private boolean yieldsToCompaction() {
    boolean yields = engine.compactor.isMakingRoom() && engine.space.isShortForCompaction();
    if (yields) {
      engine.space.retryLater(queue::wake);
    }
    return yields;
  }

  /** The offers that no consumer has yet. */
  int ahead() {
    return staged.size() + handoff.size();
  }

  /**
   * Whatever says no sees to it that the queue is woken. Consumers empty the buffer meanwhile, so
   * that cannot be left to a second look. Publishing what is staged wakes it too.
   */
  private boolean hasRoom(int slot, int mostAhead) {
    if (ahead() < mostAhead) {
      return isWithinRate() && hasMemory(EmbeddedDelivery.bytesOf(entries, slot));
    }
    if (staged.isEmpty()) {
      handoff.refillAt(AHEAD / 2);
    }
    return false;
  }

  private boolean hasMemory(int size) {
    boolean consumerHasNone = offers.size() < audience.size();
    if (memory.allowsReadAhead(bytes, size) || (consumerHasNone && memory.isSmall(size))) {
      return true;
    }
    if (!memory.allows(queue, bytes, size, consumerHasNone)) {
      return false;
    }
    boolean wanted = handoff.room() > ahead();
    if (!wanted && staged.isEmpty()) {
      handoff.refillOnRoom();
    }
    return wanted;
  }

  /** If no consumer has room, the queue is woken once one has, and nothing passes the entry. */
  boolean hasTakerFor(int slot) {
    if (handoff.room() > 0) {
      return true;
    }
    while (makeWayFor(slot)) {}
    handoff.refillOnRoom();
    return false;
  }

  /** An entry that outranks a buffered one takes its place. */
  private boolean makeWayFor(int slot) {
    EmbeddedDelivery last = handoff.last();
    return last != null
        && !last.ranksBefore(entries.byTurn.key(slot), entries.number(slot))
        && withdraw(last);
  }

  private EmbeddedDelivery reserve(int slot) {
    EmbeddedDelivery offer = new EmbeddedDelivery(this, entries, slot);
    queue.put(slot, EntryStatus.OFFERED);
    entries.setOffer(slot, offer);
    offer.indexInFeed = offers.size();
    offers.add(offer);
    bytes += offer.bytes;
    memory.reserved(offer);
    engine.ledger.take(slot);
    engine.trials.reserved(offer);
    RateLimiter rate = limiter;
    if (rate != null) {
      rate.reserve();
    }
    if (offer.position >= engine.journal.synced()) {
      engine.commits.hurry();
    }
    return offer;
  }

  boolean loaded(int slot, Body body) {
    EmbeddedDelivery offer = entries.offer(slot);
    if (offer != null && !offer.isLoaded()) {
      offer.load(body);
    }
    return true;
  }

  /** Frees the body of a claimed offer, unless a failure would have to be stored with it. */
  void unload(EmbeddedDelivery offer) {
    if (holds(offer) && queue.rules().clientsOwn() && !leases.hasLapsed(offer)) {
      int freed = offer.bytes - EmbeddedDelivery.OVERHEAD_BYTES;
      offer.bytes -= freed;
      bytes -= freed;
      memory.free(freed);
      offer.load(new Body(offer.id(), offer.history(), NO_BYTES));
      if (!queue.ready.isEmpty()) {
        queue.wake();
      }
    }
  }

  /** Returns whether nothing is left staged. */
  boolean publish() {
    long synced = engine.journal.synced();
    List<EmbeddedDelivery> batch = new ArrayList<>();
    while (!staged.isEmpty()
        && staged.getFirst().isLoaded()
        && staged.getFirst().position < synced) {
      staged.getFirst().published = true;
      if (staged.getFirst().othersWait) {
        engine.expectAnswer();
      }
      batch.add(staged.removeFirst());
    }
    if (!batch.isEmpty()) {
      handoff.addAll(batch);
      if (!queue.ready.isEmpty()) {
        queue.wake();
      }
    }
    return staged.isEmpty();
  }

  /** Puts a reserved entry back in its place. False if a handler has claimed it. */
  boolean withdraw(EmbeddedDelivery offer) {
    if (!offer.voidIfReserved()) {
      return false;
    }
    if (offer.published) {
      handoff.remove(offer);
    } else {
      staged.remove(offer);
    }
    engine.settlements.putBack(offer, false);
    return true;
  }

  /** Takes back what no consumer has yet. */
  void withdrawBuffered() {
    while (!staged.isEmpty()) {
      withdraw(staged.getFirst());
    }
    for (EmbeddedDelivery last = handoff.last(); last != null; last = handoff.last()) {
      withdraw(last);
    }
  }

  /** The buffered go first, or each would be handed to a consumer that has just got room. */
  void withdrawAll() {
    withdrawBuffered();
    List.copyOf(offers).forEach(this::withdraw);
  }

  /** Ends these offers whatever their state, and spends no attempt. */
  void recall(Predicate<EmbeddedDelivery> which) {
    for (EmbeddedDelivery offer : offers.stream().filter(which).toList()) {
      if (!holds(offer) || withdraw(offer)) {
        continue;
      }
      if (offer.voidIfClaimed()) {
        handoff.remove(offer);
        engine.settlements.putBack(offer, true);
      } else if (offer.isSettled()) {
        offer.run(engine);
      }
    }
    leases.forgetLapsed(which);
  }

  /** The offer is over. Its entry is for the caller to place or remove. */
  void end(EmbeddedDelivery offer) {
    EmbeddedDelivery moved = offers.remove(offers.size() - 1);
    if (moved != offer) {
      moved.indexInFeed = offer.indexInFeed;
      offers.set(moved.indexInFeed, moved);
    }
    entries.setOffer(offer.slot, null);
    bytes -= offer.bytes;
    memory.ended(offer);
    engine.trials.ended(offer);
    RateLimiter rate = limiter;
    if (rate != null) {
      rate.ended(offer);
    }
    if (!queue.ready.isEmpty()) {
      queue.wake();
    }
  }
}
