package io.warrenmq.runtime.backend.dispatch;

import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.Subscription;
import io.warrenmq.runtime.backend.metrics.Totals;
import io.warrenmq.runtime.backend.model.DeathReason;
import io.warrenmq.runtime.backend.model.Outcome;
import io.warrenmq.runtime.backend.policy.Disposition;
import io.warrenmq.runtime.backend.policy.Expiry;
import io.warrenmq.runtime.backend.policy.QueuePolicy;
import io.warrenmq.runtime.support.FatalError;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Hands the fetched messages of one queue to its consumers in turn, and ends their attempts. All
 * consumers draw from one buffer, so no message waits behind a busy handler while another is free.
 *
 * <p>Any thread may call it. Its monitor guards all its state, and its source may hold that monitor
 * to make several calls as one.
 */
public final class Dispatcher<M extends Fetched> {
  private static final Outcome LAPSE = new Outcome.Retry("The lease lapsed", null);

  private final String queue;
  private final QueuePolicy policy;
  private final QueueSource<M> source;
  private final Supplier<Totals> totals;
  private final LongSupplier clockMicros;
  private final FatalError fatal;
  private final Deque<M> buffer = new ArrayDeque<>();
  private final List<ConsumerCredit> consumers = new ArrayList<>();
  private final Set<LeasedDelivery<M>> unsettled = new LinkedHashSet<>();

  /** Deliveries whose lease has lapsed while their handler still runs. Read without the monitor. */
  private final Set<LeasedDelivery<M>> stuck = ConcurrentHashMap.newKeySet();

  private int nextConsumer;
  private boolean dispatching;
  private boolean stopped;

  /** {@code clockMicros} is the clock by which the server's due times and TTLs count. */
  public Dispatcher(
      String queue,
      QueuePolicy policy,
      QueueSource<M> source,
      Supplier<Totals> totals,
      LongSupplier clockMicros,
      FatalError fatal) {
    this.queue = queue;
    this.policy = policy;
    this.source = source;
    this.totals = totals;
    this.clockMicros = clockMicros;
    this.fatal = fatal;
  }

  public String queue() {
    return queue;
  }

  public synchronized Subscription subscribe(int prefetch, Consumer<Delivery> receiver) {
    ConsumerCredit consumer = new ConsumerCredit(prefetch, receiver);
    consumers.add(consumer);
    source.consumersChanged();
    return new Subscription() {
      @Override
      public void request(long count) {
        grant(consumer, count);
      }

      @Override
      public void close() {
        unsubscribe(consumer);
      }
    };
  }

  private synchronized void grant(ConsumerCredit consumer, long count) {
    consumer.grant(count);
    dispatch();
    source.want();
  }

  private synchronized void unsubscribe(ConsumerCredit consumer) {
    consumers.remove(consumer);
    stuck.removeIf(delivery -> delivery.consumer.equals(consumer));
    releaseIf(delivery -> delivery.consumer.equals(consumer));
    source.consumersChanged();
  }

  public synchronized List<ConsumerCredit> consumers() {
    return List.copyOf(consumers);
  }

  public synchronized boolean hasConsumers() {
    return !consumers.isEmpty();
  }

  /** Whether some consumer would take a delivery now. */
  public synchronized boolean hasRoom() {
    return !stopped && consumers.stream().anyMatch(ConsumerCredit::hasRoom);
  }

  public synchronized boolean hasBuffered() {
    return !buffer.isEmpty();
  }

  public synchronized boolean hasUnsettled() {
    return !unsettled.isEmpty();
  }

  public synchronized boolean isStopped() {
    return stopped;
  }

  public boolean isStuck() {
    return !stuck.isEmpty();
  }

  public synchronized void offer(M message) {
    buffer.add(message);
    dispatch();
  }

  /**
   * Delivers the message ahead of the buffered ones, even during a pause. False if no consumer has
   * room; the caller then keeps the message.
   */
  public synchronized boolean offerNow(M message) {
    ConsumerCredit consumer = nextWithRoom();
    if (consumer != null) {
      deliver(message, consumer);
    }
    return consumer != null;
  }

  /** For when the server has taken back all that was fetched. */
  public synchronized void clearBuffer() {
    buffer.clear();
  }

  /** Delivers buffered messages while a consumer has room. */
  public synchronized void dispatch() {
    if (dispatching || source.isPaused()) {
      return;
    }
    dispatching = true;
    try {
      ConsumerCredit consumer;
      while (!buffer.isEmpty() && (consumer = nextWithRoom()) != null) {
        deliver(buffer.remove(), consumer);
      }
    } catch (Error e) {
      fatal.record(e);
      throw e;
    } finally {
      dispatching = false;
    }
  }

  private @Nullable ConsumerCredit nextWithRoom() {
    for (int i = 0; !stopped && i < consumers.size(); i++) {
      ConsumerCredit consumer = consumers.get((nextConsumer + i) % consumers.size());
      if (consumer.hasRoom()) {
        nextConsumer = (nextConsumer + i + 1) % consumers.size();
        return consumer;
      }
    }
    return null;
  }

  private void deliver(M message, ConsumerCredit consumer) {
    if (!message.isHeld() || source.divert(message)) {
      return;
    }
    if (hasExpired(message)) {
      apply(message, new Disposition.DeadLetter(DeathReason.EXPIRED, message.attempts(), null));
      return;
    }
    LeasedDelivery<M> delivery = new LeasedDelivery<>(this, consumer, message);
    unsettled.add(delivery);
    consumer.deliver(delivery);
  }

  private boolean hasExpired(M message) {
    long expiresAt = message.expiresAtMicros(policy.ttl());
    return expiresAt != Expiry.NEVER && expiresAt <= clockMicros.getAsLong();
  }

  Duration lease() {
    return policy.lease();
  }

  synchronized boolean isOpen(LeasedDelivery<M> delivery) {
    return unsettled.contains(delivery) && delivery.message.isHeld();
  }

  /** Releases the delivery instead, if its handler may no longer start. */
  synchronized boolean claim(LeasedDelivery<M> delivery) {
    if (stopped || !isOpen(delivery) || hasExpired(delivery.message)) {
      settle(delivery, Outcome.RELEASE);
      return false;
    }
    totals.get().lateness().add(clockMicros.getAsLong() - delivery.message.dueMicros());
    return true;
  }

  synchronized boolean settle(LeasedDelivery<M> delivery, Outcome outcome) {
    try {
      if (!unsettled.remove(delivery)) {
        stuck.remove(delivery);
        return false;
      }
      delivery.consumer.settled();
      M message = delivery.message;
      Disposition disposition =
          Disposition.of(outcome, message.attempts(), policy.retry(), ThreadLocalRandom.current());
      if (disposition instanceof Disposition.PutBack && source.mayBuffer(message)) {
        buffer.addFirst(message);
      } else {
        apply(message, disposition);
      }
      dispatch();
      source.want();
      return true;
    } catch (Error e) {
      // The message may now stay unsettled, and take up prefetch, for good.
      fatal.record(e);
      throw e;
    }
  }

  /** Has the source carry the disposition out, within the message's TTL, and counts it. */
  public synchronized void apply(M message, Disposition disposition) {
    boolean retried =
        disposition instanceof Disposition.Reschedule retry
            && retry.attempts() > message.attempts();
    Disposition applied =
        disposition instanceof Disposition.Reschedule later
            ? later.withinTtl(message.expiresAtMicros(policy.ttl()), clockMicros.getAsLong())
            : disposition;
    var unused =
        source
            .apply(message, applied)
            .thenAccept(
                tookEffect -> {
                  if (tookEffect) {
                    count(applied, retried);
                  }
                });
  }

  private void count(Disposition applied, boolean retried) {
    if (retried) {
      totals.get().countRetried();
    }
    if (applied instanceof Disposition.Remove) {
      totals.get().countAcked();
    } else if (applied instanceof Disposition.DeadLetter) {
      totals.get().countDeadLettered();
    }
  }

  /** Fails the attempts whose lease has run out. The back end calls it several times a second. */
  public void expireLeases(long nowNanos) {
    List<LeasedDelivery<M>> lapsed;
    synchronized (this) {
      lapsed = unsettled.stream().filter(delivery -> delivery.hasLapsed(nowNanos)).toList();
      lapsed.forEach(delivery -> settle(delivery, LAPSE));
      stuck.addAll(lapsed);
    }
    lapsed.forEach(LeasedDelivery::reportLapse);
  }

  /** Delivers no more, and releases the deliveries whose handler has not started. */
  public synchronized void stop() {
    stopped = true;
    releaseIf(delivery -> !delivery.isClaimed());
  }

  /** Delivers no more, and releases every delivery. */
  public synchronized void close() {
    stopped = true;
    releaseIf(delivery -> true);
  }

  private void releaseIf(Predicate<LeasedDelivery<M>> chosen) {
    List<LeasedDelivery<M>> released = new ArrayList<>(unsettled.stream().filter(chosen).toList());
    Collections.reverse(released);
    boolean wasDispatching = dispatching;
    dispatching = true; // All must be back in the buffer, in order, before any goes out again.
    released.forEach(delivery -> settle(delivery, Outcome.RELEASE));
    dispatching = wasDispatching;
    dispatch();
  }
}
