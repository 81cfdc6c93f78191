package io.warrenmq.runtime.broker;

import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.Subscription;
import java.util.ArrayDeque;
import java.util.List;
import java.util.function.Consumer;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * The buffer that all consumers of one queue draw from. An offer goes to the next consumer in turn
 * that has credit and room, so none waits behind a busy one. Any thread may call it.
 */
final class Handoff {
  private static final Logger LOG = Logger.getLogger(Broker.class);

  private final Runnable refill;
  private final ArrayDeque<Offer> buffer = new ArrayDeque<>(0);

  /** The consumers that can take an offer now, in turn. */
  private final ArrayDeque<Taker> willing = new ArrayDeque<>(0);

  private volatile int size;
  private int refillAt = -1;
  private boolean dispatching;

  Handoff(Runnable refill) {
    this.refill = refill;
  }

  /** One consumer. */
  final class Taker implements Subscription {
    private final int prefetch;
    private final Consumer<Delivery> receiver;
    private final Consumer<Taker> onClose;
    private long credit;
    private int holding;
    private boolean inLine;
    private boolean closed;

    Taker(int prefetch, Consumer<Delivery> receiver, Consumer<Taker> onClose) {
      this.prefetch = prefetch;
      this.receiver = receiver;
      this.onClose = onClose;
    }

    @Override
    public void request(long count) {
      synchronized (Handoff.this) {
        credit = credit + count < 0 ? Long.MAX_VALUE : credit + count;
        lineUp();
        dispatch();
      }
    }

    @Override
    public void close() {
      synchronized (Handoff.this) {
        if (closed) {
          return;
        }
        closed = true;
        willing.remove(this);
      }
      onClose.accept(this);
    }

    private void lineUp() {
      if (!inLine && !closed && credit > 0 && holding < prefetch) {
        inLine = true;
        willing.add(this);
      }
    }

    private void take(Offer offer) {
      inLine = false;
      credit -= credit == Long.MAX_VALUE ? 0 : 1;
      holding++;
      offer.taker = this;
      lineUp();
      try {
        receiver.accept(offer);
      } catch (RuntimeException e) {
        LOG.error("A consumer failed to take a delivery, and is closed", e);
        close();
      }
    }
  }

  /** How many offers no consumer has yet. */
  int size() {
    return size;
  }

  /** The offer that would be handed out last. */
  synchronized @Nullable Offer last() {
    return buffer.peekLast();
  }

  synchronized boolean isWith(Offer offer, Taker taker) {
    return offer.taker == taker;
  }

  synchronized void addAll(List<Offer> offers) {
    offers.forEach(this::insert);
    dispatch();
  }

  private void insert(Offer offer) {
    if (buffer.isEmpty() || buffer.getLast().ranksBefore(offer.rankKey, offer.number)) {
      buffer.addLast(offer);
      return;
    }
    ArrayDeque<Offer> later = new ArrayDeque<>();
    while (!buffer.isEmpty() && !buffer.getLast().ranksBefore(offer.rankKey, offer.number)) {
      later.addFirst(buffer.removeLast());
    }
    buffer.addLast(offer);
    buffer.addAll(later);
  }

  /** The offer has ended: it leaves the buffer, or gives its consumer room. */
  synchronized void remove(Offer offer) {
    Taker taker = offer.taker;
    if (taker != null) {
      taker.holding--;
      taker.lineUp();
    } else if (buffer.peekFirst() == offer) {
      buffer.removeFirst();
    } else {
      buffer.removeLastOccurrence(offer);
    }
    dispatch();
  }

  /** Asks once for more, when the buffer is down to this size. */
  synchronized void refillAt(int lowSize) {
    refillAt = lowSize;
    dispatch();
  }

  private void dispatch() {
    // A receiver that grants credit or settles comes back here, and the loop below sees to that.
    if (dispatching) {
      return;
    }
    dispatching = true;
    try {
      while (!buffer.isEmpty() && !willing.isEmpty()) {
        willing.removeFirst().take(buffer.removeFirst());
      }
    } finally {
      dispatching = false;
    }
    size = buffer.size();
    if (size <= refillAt) {
      refillAt = -1;
      refill.run();
    }
  }
}
