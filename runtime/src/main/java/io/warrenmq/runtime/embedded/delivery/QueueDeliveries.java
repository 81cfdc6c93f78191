package io.warrenmq.runtime.embedded.delivery;

import io.warrenmq.runtime.backend.policy.QueuePolicy;
import io.warrenmq.runtime.embedded.loop.BrokerStatus;
import io.warrenmq.runtime.embedded.loop.GroupCommit;
import io.warrenmq.runtime.embedded.loop.Loop;
import io.warrenmq.runtime.embedded.queue.EntryStatus;
import io.warrenmq.runtime.embedded.queue.EntryTable;
import io.warrenmq.runtime.embedded.queue.QueueState;
import io.warrenmq.runtime.support.Micros;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The open deliveries of one queue. A delivery is staged until its body is loaded, its message is
 * synced and it is written as taken. Then it is published to the {@link DeliveryBuffer}.
 */
public final class QueueDeliveries implements QueueState.Dispatch {

  final Loop loop;
  final Settlements settlements;
  final QueueState queue;
  final DeliveryBuffer buffer;
  public final Leases leases;
  public final QueueConsumers consumers;

  private final EntryTable entries;
  private final BodyMemory memory;
  private final CrashIsolation isolation;
  private final ArrayDeque<EmbeddedDelivery> staged = new ArrayDeque<>(0);
  private final List<EmbeddedDelivery> open = new ArrayList<>();
  private volatile long leaseMicros;
  private volatile @Nullable RateLimiter limiter;

  private long bytes;

  public QueueDeliveries(
      QueueState queue,
      Loop loop,
      EntryTable entries,
      BodyMemory memory,
      CrashIsolation isolation,
      Settlements settlements,
      QueueLimits queueLimits,
      GroupCommit commits,
      BrokerStatus status,
      Runnable deleteQueue) {
    this.entries = entries;
    this.memory = memory;
    this.isolation = isolation;
    this.queue = queue;
    this.loop = loop;
    this.settlements = settlements;
    leases = new Leases(this, entries, memory, status);
    consumers = new QueueConsumers(this, isolation, queueLimits, commits, deleteQueue);
    buffer = new DeliveryBuffer(loop, queue);
  }

  public static QueueDeliveries of(QueueState queue) {
    return (QueueDeliveries) queue.dispatch();
  }

  @Override
  public void policyChanged() {
    applyPolicy();
    consumers.noteUse();
  }

  /** Also starts the rate limit afresh. */
  public void applyPolicy() {
    QueuePolicy policy = queue.policy();
    leaseMicros = Micros.of(policy.lease());
    limiter = policy.rateLimit() == null ? null : new RateLimiter(policy.rateLimit(), loop, queue);
  }

  @Override
  public void queueDeleted() {
    consumers.queueDeleted();
  }

  @Override
  public boolean hasSpareRoom() {
    return buffer.room() > queue.ready.size() + ahead();
  }

  /** The memory that the open deliveries take. */
  long bytes() {
    return bytes;
  }

  long leaseMicros() {
    return leaseMicros;
  }

  public List<EmbeddedDelivery> open() {
    return open;
  }

  boolean holds(EmbeddedDelivery delivery) {
    return delivery.openIndex < open.size() && open.get(delivery.openIndex) == delivery;
  }

  public int inFlight() {
    return (int) open.stream().filter(delivery -> !delivery.isReserved()).count();
  }

  /** Called on the handler's thread. */
  void claimed(EmbeddedDelivery delivery, long at) {
    RateLimiter rate = limiter;
    if (rate != null) {
      loop.post(
          () -> {
            leaveRateLimit(rate, delivery);
            rate.onClaimed(at);
          });
    }
  }

  private static void leaveRateLimit(RateLimiter rate, EmbeddedDelivery delivery) {
    if (!delivery.leftRateLimit) {
      delivery.leftRateLimit = true;
      rate.unreserve();
    }
  }

  boolean isWithinRate() {
    RateLimiter rate = limiter;
    return rate == null || rate.allowsAnother();
  }

  boolean hasStaged() {
    return !staged.isEmpty();
  }

  /** The number of deliveries that no consumer has yet. */
  int ahead() {
    return staged.size() + buffer.size();
  }

  /**
   * Whether a consumer has room now. If not, evicts the buffered deliveries that rank below the
   * entry, and has the queue woken once there is room.
   */
  boolean hasConsumerFor(int slot) {
    if (buffer.room() > 0) {
      return true;
    }
    while (evictLowerRanked(slot)) {}
    buffer.refillOnRoom();
    return false;
  }

  /** Withdraws the last buffered delivery if the entry ranks before it. */
  boolean evictLowerRanked(int slot) {
    EmbeddedDelivery last = buffer.last();
    return last != null
        && !last.ranksBefore(entries.byPriority.key(slot), entries.number(slot))
        && withdraw(last);
  }

  /** Opens a delivery for a ready entry. */
  EmbeddedDelivery add(int slot) {
    EmbeddedDelivery delivery = new EmbeddedDelivery(this, entries, slot);
    queue.setStatus(slot, EntryStatus.DELIVERING);
    entries.setReservation(slot, delivery);
    delivery.openIndex = open.size();
    open.add(delivery);
    bytes += delivery.bytes;
    memory.onReserved(queue, delivery);
    RateLimiter rate = limiter;
    if (rate != null) {
      rate.reserve();
    }
    return delivery;
  }

  void stage(EmbeddedDelivery delivery) {
    staged.add(delivery);
  }

  /** Frees a claimed body in a client-declared queue, whose retries do not rewrite it. */
  void unload(EmbeddedDelivery delivery) {
    if (holds(delivery)
        && queue.effectivePolicy().clientDeclared()
        && !leases.hasLapsed(delivery)) {
      int freed = delivery.bytes - EmbeddedDelivery.OVERHEAD_BYTES;
      delivery.bytes -= freed;
      bytes -= freed;
      memory.free(freed);
      delivery.dropBody();
      wakeIfReady();
    }
  }

  /** Returns whether nothing is left staged. */
  boolean publish(long synced) {
    List<EmbeddedDelivery> batch = new ArrayList<>();
    while (!staged.isEmpty()
        && staged.getFirst().isLoaded()
        && staged.getFirst().position < synced) {
      staged.getFirst().published = true;
      if (staged.getFirst().othersWait) {
        loop.setExpectsOutcome(true);
      }
      batch.add(staged.removeFirst());
    }
    if (!batch.isEmpty()) {
      buffer.addAll(batch);
      wakeIfReady();
    }
    return staged.isEmpty();
  }

  /** Puts a reserved entry back in its queue. Returns false if a handler has claimed it. */
  boolean withdraw(EmbeddedDelivery delivery) {
    if (!delivery.voidIfReserved()) {
      return false;
    }
    if (delivery.published) {
      buffer.remove(delivery);
    } else {
      staged.remove(delivery);
    }
    settlements.putBack(delivery, false);
    return true;
  }

  /** Withdraws the first {@code most} of the deliveries that no consumer has yet. */
  void withdrawFirst(int most) {
    for (int i = 0; i < most && ahead() > 0; i++) {
      EmbeddedDelivery first = buffer.first();
      if (first != null || !staged.isEmpty()) {
        withdraw(first != null ? first : staged.getFirst());
      }
    }
  }

  /** Withdraws the deliveries that no consumer has yet. */
  public void withdrawBuffered() {
    while (!staged.isEmpty()) {
      withdraw(staged.getFirst());
    }
    for (EmbeddedDelivery last = buffer.last(); last != null; last = buffer.last()) {
      withdraw(last);
    }
  }

  /** Buffered deliveries go first, or each would go to a consumer that has just got room. */
  public void withdrawAll() {
    withdrawBuffered();
    List.copyOf(open).forEach(this::withdraw);
  }

  /** Ends these deliveries whatever their state, and spends no attempt. */
  public void recall(Predicate<EmbeddedDelivery> which) {
    for (EmbeddedDelivery delivery : open.stream().filter(which).toList()) {
      if (!holds(delivery) || withdraw(delivery)) {
        continue;
      }
      if (delivery.voidIfClaimed()) {
        buffer.remove(delivery);
        settlements.putBack(delivery, true);
      } else if (delivery.isSettled()) {
        delivery.run();
      }
    }
    leases.forgetLapsed(which);
  }

  /** Closes a delivery. The caller must then schedule or remove its entry. */
  void end(EmbeddedDelivery delivery) {
    EmbeddedDelivery moved = open.remove(open.size() - 1);
    if (moved != delivery) {
      moved.openIndex = delivery.openIndex;
      open.set(moved.openIndex, moved);
    }
    entries.setReservation(delivery.slot, null);
    bytes -= delivery.bytes;
    memory.onDeliveryEnded(delivery);
    isolation.onDeliveryEnded(delivery);
    RateLimiter rate = limiter;
    if (rate != null) {
      leaveRateLimit(rate, delivery);
    }
    wakeIfReady();
  }

  private void wakeIfReady() {
    if (!queue.ready.isEmpty()) {
      queue.wake();
    }
  }
}
