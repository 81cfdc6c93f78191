package io.warrenmq.runtime.embedded.delivery;

import io.warrenmq.runtime.backend.model.Outcome;
import io.warrenmq.runtime.embedded.loop.Callbacks;
import io.warrenmq.runtime.embedded.loop.Loop;
import io.warrenmq.runtime.embedded.queue.QueueState;
import io.warrenmq.runtime.support.Micros;
import java.util.ArrayDeque;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The deliveries that all consumers of one queue draw from. Each goes round robin to the next
 * consumer with credit and room, so none waits behind a busy consumer. Any thread may call it.
 */
final class DeliveryBuffer {
  /** Bounds the memory that a client holds once it has stopped reading its socket. */
  private static final long REMOTE_BYTES_PER_REQUEST = 1 << 20;

  private static final long SUSPENSION = Micros.SECOND;

  private final Loop loop;
  private final QueueState queue;
  private final ArrayDeque<EmbeddedDelivery> buffer = new ArrayDeque<>(0);

  /** The consumers that can take a delivery now: by priority, and then round robin. */
  private final ArrayDeque<Subscriber> available = new ArrayDeque<>(0);

  private volatile int size;
  private int refillAt = -1;
  private boolean refillOnRoom;
  private boolean dispatching;
  private @Nullable Subscriber onlyServed;

  DeliveryBuffer(Loop loop, QueueState queue) {
    this.loop = loop;
    this.queue = queue;
  }

  /** One consumer's credit and prefetch. */
  final class Subscriber implements RemoteSubscription {
    final int priority;
    private final int prefetch;
    private final Consumer<EmbeddedDelivery> receiver;
    private final BiConsumer<Subscriber, Boolean> onLeave;
    private final boolean remote;
    private long bytesSinceRequest;
    private long credit;
    private int unsettled;
    private boolean isAvailable;
    private boolean suspended;
    private boolean closed;

    /** {@code onLeave} is told whether claimed deliveries are to be requeued too. */
    Subscriber(
        int prefetch,
        int priority,
        boolean remote,
        Consumer<EmbeddedDelivery> receiver,
        BiConsumer<Subscriber, Boolean> onLeave) {
      this.remote = remote;
      this.prefetch = prefetch;
      this.priority = priority;
      this.receiver = receiver;
      this.onLeave = onLeave;
    }

    @Override
    public void request(long count) {
      synchronized (DeliveryBuffer.this) {
        credit = credit + count < 0 ? Long.MAX_VALUE : credit + count;
        bytesSinceRequest = 0;
        try {
          updateAvailability();
          dispatch();
        } catch (OutOfMemoryError e) {
          // A delivery may have been lost in the half-done change.
          loop.mailbox.abort(e);
        }
      }
    }

    @Override
    public void close() {
      leave(true);
    }

    @Override
    public void cancel() {
      leave(false);
    }

    private void leave(boolean giveBackClaimed) {
      synchronized (DeliveryBuffer.this) {
        closed = true;
        available.remove(this);
      }
      onLeave.accept(this, giveBackClaimed);
    }

    private void updateAvailability() {
      boolean hasBytes =
          !remote || credit == Long.MAX_VALUE || bytesSinceRequest < REMOTE_BYTES_PER_REQUEST;
      if (!isAvailable && !closed && !suspended && credit > 0 && unsettled < prefetch && hasBytes) {
        isAvailable = true;
        if (available.isEmpty() || available.getLast().priority >= priority) {
          available.add(this);
        } else {
          insertByPriority();
        }
      }
    }

    private void insertByPriority() {
      ArrayDeque<Subscriber> ahead = new ArrayDeque<>();
      while (available.getFirst().priority >= priority) {
        ahead.push(available.removeFirst());
      }
      available.addFirst(this);
      ahead.forEach(available::addFirst);
    }

    private void take(EmbeddedDelivery delivery) {
      isAvailable = false;
      credit -= credit == Long.MAX_VALUE ? 0 : 1;
      unsettled++;
      bytesSinceRequest += delivery.bytes;
      delivery.subscriber = this;
      updateAvailability();
      try {
        receiver.accept(delivery);
      } catch (RuntimeException | Error e) {
        suspend(delivery);
        Callbacks.report(e);
      }
    }

    /** For a receiver that threw: releases the delivery, and skips it for a while. */
    private void suspend(EmbeddedDelivery delivery) {
      suspended = true;
      isAvailable = false;
      available.remove(this);
      credit += credit == Long.MAX_VALUE ? 0 : 1;
      delivery.settle(Outcome.RELEASE);
      loop.post(() -> loop.realTimers.create(this::resume).fireIn(SUSPENSION));
    }

    private void resume() {
      synchronized (DeliveryBuffer.this) {
        suspended = false;
        updateAvailability();
        dispatch();
      }
    }
  }

  /** How many deliveries the consumers could take now. */
  synchronized long room() {
    return available.stream()
        .filter(subscriber -> onlyServed == null || subscriber == onlyServed)
        .mapToLong(
            subscriber -> Math.min(subscriber.credit, subscriber.prefetch - subscriber.unsettled))
        .sum();
  }

  /** For a queue with a single active consumer. With null, all consumers are served. */
  synchronized void serveOnly(@Nullable Subscriber subscriber) {
    onlyServed = subscriber;
    dispatch();
  }

  synchronized boolean isHandedOut(EmbeddedDelivery delivery) {
    return delivery.subscriber != null;
  }

  /** How many deliveries no consumer has yet. */
  int size() {
    return size;
  }

  synchronized @Nullable EmbeddedDelivery first() {
    return buffer.peekFirst();
  }

  /** The delivery that would be handed out last. */
  synchronized @Nullable EmbeddedDelivery last() {
    return buffer.peekLast();
  }

  synchronized boolean isWith(EmbeddedDelivery delivery, Subscriber subscriber) {
    return delivery.subscriber == subscriber;
  }

  synchronized void addAll(List<EmbeddedDelivery> batch) {
    batch.forEach(this::insert);
    dispatch();
  }

  private void insert(EmbeddedDelivery delivery) {
    if (buffer.isEmpty() || buffer.getLast().ranksBefore(delivery.rankKey, delivery.number)) {
      buffer.addLast(delivery);
      return;
    }
    ArrayDeque<EmbeddedDelivery> later = new ArrayDeque<>();
    while (!buffer.isEmpty() && !buffer.getLast().ranksBefore(delivery.rankKey, delivery.number)) {
      later.addFirst(buffer.removeLast());
    }
    buffer.addLast(delivery);
    buffer.addAll(later);
  }

  /** For a delivery that has ended: drops it from the buffer, or frees its consumer's room. */
  synchronized void remove(EmbeddedDelivery delivery) {
    Subscriber subscriber = delivery.subscriber;
    if (subscriber != null) {
      subscriber.unsettled--;
      subscriber.updateAvailability();
    } else if (buffer.peekFirst() == delivery) {
      buffer.removeFirst();
    } else {
      buffer.removeLastOccurrence(delivery);
    }
    dispatch();
  }

  /** Wakes the queue once, when the buffer is down to this size. */
  synchronized void refillAt(int lowSize) {
    refillAt = lowSize;
    dispatch();
  }

  /** Wakes the queue once, when a consumer has room. */
  synchronized void refillOnRoom() {
    refillOnRoom = true;
    dispatch();
  }

  private @Nullable Subscriber nextSubscriber() {
    if (buffer.isEmpty()) {
      return null;
    }
    return onlyServed == null ? available.poll() : available.remove(onlyServed) ? onlyServed : null;
  }

  private void dispatch() {
    // A receiver that grants credit or settles re-enters here. The outer call's loop does the work.
    if (dispatching) {
      return;
    }
    dispatching = true;
    try {
      for (Subscriber next = nextSubscriber(); next != null; next = nextSubscriber()) {
        next.take(buffer.removeFirst());
      }
    } finally {
      dispatching = false;
    }
    size = buffer.size();
    if (size <= refillAt || (refillOnRoom && room() > 0)) {
      refillAt = -1;
      refillOnRoom = false;
      loop.post(queue::wake);
    }
  }
}
