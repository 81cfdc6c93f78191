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
  private static final int READ_AHEAD = 512;

  private static final ByteBuffer NO_BYTES = ByteBuffer.allocate(0);

  final Engine engine;
  final QueueState queue;
  final DeliveryBuffer buffer;
  final Leases leases;
  final QueueConsumers consumers;

  private final EntryTable entries;
  private final BodyMemory memory;
  private final ArrayDeque<EmbeddedDelivery> staged = new ArrayDeque<>(0);
  private final List<EmbeddedDelivery> open = new ArrayList<>();
  private volatile long leaseMicros;
  private volatile @Nullable RateLimiter limiter;

  private long bytes;

  Prefetcher(Engine engine, QueueState queue) {
    this.engine = engine;
    this.queue = queue;
    entries = engine.entries;
    memory = engine.bodyMemory;
    leases = new Leases(engine, this);
    consumers = new QueueConsumers(engine, this);
    buffer = new DeliveryBuffer(this);
  }

  void apply(QueuePolicy policy) {
    leaseMicros = Micros.of(policy.lease());
    limiter =
        policy.rateLimit() == null ? null : new RateLimiter(policy.rateLimit(), engine, queue);
  }

  long leaseMicros() {
    return leaseMicros;
  }

  List<EmbeddedDelivery> open() {
    return open;
  }

  boolean holds(EmbeddedDelivery delivery) {
    return delivery.openIndex < open.size() && open.get(delivery.openIndex) == delivery;
  }

  int inFlight() {
    int count = 0;
    for (EmbeddedDelivery delivery : open) {
      count += delivery.isReserved() ? 0 : 1;
    }
    return count;
  }

  /** On the handler's thread. */
  void claimed(EmbeddedDelivery delivery, long at) {
    RateLimiter rate = limiter;
    if (rate != null) {
      post(() -> rate.charge(delivery, at));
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
    if (consumers.size() > 0 && isOpen() && !yieldsToCompaction()) {
      // Topping up in large steps keeps reads and records in batches.
      boolean toppingUp = ahead() <= READ_AHEAD / 2;
      while (!queue.ready.isEmpty() && engine.isolation.admits(this, queue.ready.first())) {
        if (hasRoom(queue.ready.first(), toppingUp ? READ_AHEAD : READ_AHEAD / 2)) {
          EmbeddedDelivery delivery = reserve(queue.ready.first());
          staged.add(delivery);
          reserved.add(delivery.slot);
        } else if (!evictLowerRanked(queue.ready.first())) {
          break;
        }
      }
    }
    engine.isolation.filled(this);
    memory.doneAsking(queue);
    if (reserved.size() > 0) {
      leases.started();
      engine.prefetchers.staged(this);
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
      EmbeddedDelivery first = buffer.first();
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
      EmbeddedDelivery delivery = reserve(queue.ready.first());
      polled.add(delivery);
      polledBytes += delivery.bytes;
    }
    leases.started();
    return polled;
  }

  private boolean isOpen() {
    return !queue.paused && !queue.isDeleted() && !engine.prefetchers.isStopped();
  }

  private boolean isWithinRate() {
    RateLimiter rate = limiter;
    return rate == null || rate.allowsAnother();
  }

  private boolean yieldsToCompaction() {
    boolean yields = engine.compactor.isMakingRoom() && engine.disk.isShortForCompaction();
    if (yields) {
      engine.disk.retryLater(queue::wake);
    }
    return yields;
  }

  /** The offers that no consumer has yet. */
  int ahead() {
    return staged.size() + buffer.size();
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
      buffer.refillAt(READ_AHEAD / 2);
    }
    return false;
  }

  private boolean hasMemory(int size) {
    boolean consumerHasNone = open.size() < consumers.size();
    if (memory.allowsReadAhead(bytes, size) || (consumerHasNone && memory.isSmall(size))) {
      return true;
    }
    if (!memory.allows(queue, bytes, size, consumerHasNone)) {
      return false;
    }
    boolean wanted = buffer.room() > ahead();
    if (!wanted && staged.isEmpty()) {
      buffer.refillOnRoom();
    }
    return wanted;
  }

  /** If no consumer has room, the queue is woken once one has, and nothing passes the entry. */
  boolean hasConsumerFor(int slot) {
    if (buffer.room() > 0) {
      return true;
    }
    while (evictLowerRanked(slot)) {}
    buffer.refillOnRoom();
    return false;
  }

  /** An entry that outranks a buffered one takes its place. */
  private boolean evictLowerRanked(int slot) {
    EmbeddedDelivery last = buffer.last();
    return last != null
        && !last.ranksBefore(entries.byPriority.key(slot), entries.number(slot))
        && withdraw(last);
  }

  private EmbeddedDelivery reserve(int slot) {
    EmbeddedDelivery delivery = new EmbeddedDelivery(this, entries, slot);
    queue.setStatus(slot, EntryStatus.DELIVERING);
    entries.setDelivery(slot, delivery);
    delivery.openIndex = open.size();
    open.add(delivery);
    bytes += delivery.bytes;
    memory.reserved(delivery);
    engine.writer.take(slot);
    engine.isolation.reserved(delivery);
    RateLimiter rate = limiter;
    if (rate != null) {
      rate.reserve();
    }
    if (delivery.position >= engine.journal.synced()) {
      engine.commits.requestSync();
    }
    return delivery;
  }

  boolean loaded(int slot, Body body) {
    EmbeddedDelivery delivery = entries.delivery(slot);
    if (delivery != null && !delivery.isLoaded()) {
      delivery.load(body);
    }
    return true;
  }

  /** Frees the body of a claimed offer, unless a failure would have to be stored with it. */
  void unload(EmbeddedDelivery delivery) {
    if (holds(delivery)
        && queue.effectivePolicy().clientDeclared()
        && !leases.hasLapsed(delivery)) {
      int freed = delivery.bytes - EmbeddedDelivery.OVERHEAD_BYTES;
      delivery.bytes -= freed;
      bytes -= freed;
      memory.free(freed);
      delivery.load(new Body(delivery.id(), delivery.history(), NO_BYTES));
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
      buffer.addAll(batch);
      if (!queue.ready.isEmpty()) {
        queue.wake();
      }
    }
    return staged.isEmpty();
  }

  /** Puts a reserved entry back in its place. False if a handler has claimed it. */
  boolean withdraw(EmbeddedDelivery delivery) {
    if (!delivery.voidIfReserved()) {
      return false;
    }
    if (delivery.published) {
      buffer.remove(delivery);
    } else {
      staged.remove(delivery);
    }
    engine.settlements.putBack(delivery, false);
    return true;
  }

  /** Takes back what no consumer has yet. */
  void withdrawBuffered() {
    while (!staged.isEmpty()) {
      withdraw(staged.getFirst());
    }
    for (EmbeddedDelivery last = buffer.last(); last != null; last = buffer.last()) {
      withdraw(last);
    }
  }

  /** The buffered go first, or each would be handed to a consumer that has just got room. */
  void withdrawAll() {
    withdrawBuffered();
    List.copyOf(open).forEach(this::withdraw);
  }

  /** Ends these offers whatever their state, and spends no attempt. */
  void recall(Predicate<EmbeddedDelivery> which) {
    for (EmbeddedDelivery delivery : open.stream().filter(which).toList()) {
      if (!holds(delivery) || withdraw(delivery)) {
        continue;
      }
      if (delivery.voidIfClaimed()) {
        buffer.remove(delivery);
        engine.settlements.putBack(delivery, true);
      } else if (delivery.isSettled()) {
        delivery.run(engine);
      }
    }
    leases.forgetLapsed(which);
  }

  /** The offer is over. Its entry is for the caller to place or remove. */
  void end(EmbeddedDelivery delivery) {
    EmbeddedDelivery moved = open.remove(open.size() - 1);
    if (moved != delivery) {
      moved.openIndex = delivery.openIndex;
      open.set(moved.openIndex, moved);
    }
    entries.setDelivery(delivery.slot, null);
    bytes -= delivery.bytes;
    memory.ended(delivery);
    engine.isolation.ended(delivery);
    RateLimiter rate = limiter;
    if (rate != null) {
      rate.ended(delivery);
    }
    if (!queue.ready.isEmpty()) {
      queue.wake();
    }
  }
}
