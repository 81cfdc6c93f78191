package io.warrenmq.runtime.embedded;

import io.warrenmq.runtime.backend.model.Outcome;
import io.warrenmq.runtime.support.Micros;
import java.util.ArrayDeque;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The buffer that all consumers of one queue draw from. An offer goes to the next consumer in turn
 * that has credit and room, so none waits behind a busy one. Any thread may call it.
 */
final class DeliveryBuffer {
  /** So that a client that has stopped reading sits on little of the queue's memory. */
  private static final long REMOTE_BYTES_A_REQUEST = 1 << 20;

  private static final long SUSPENSION = Micros.SECOND;

  private final Prefetcher feed;
  private final ArrayDeque<EmbeddedDelivery> buffer = new ArrayDeque<>(0);

  /** The consumers that can take an offer now: by priority, and then in turn. */
  private final ArrayDeque<Taker> willing = new ArrayDeque<>(0);

  private volatile int size;
  private int refillAt = -1;
  private boolean refillOnRoom;
  private boolean dispatching;
  private @Nullable Taker onlyServed;

  DeliveryBuffer(Prefetcher feed) {
    this.feed = feed;
  }

  /** One consumer. */
  final class Taker implements ListenerApi.RemoteSubscription {
    final int priority;
    private final int prefetch;
    private final Consumer<EmbeddedDelivery> receiver;
    private final BiConsumer<Taker, Boolean> onLeave;
    private final boolean remote;
    private long bytesSinceRequest;
    private long credit;
    private int holding;
    private boolean inLine;
    private boolean suspended;
    private boolean closed;

    /** {@code onLeave} hears whether what was claimed is to be given back too. */
    Taker(
        int prefetch,
        int priority,
        boolean remote,
        Consumer<EmbeddedDelivery> receiver,
        BiConsumer<Taker, Boolean> onLeave) {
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
          lineUp();
          dispatch();
        } catch (OutOfMemoryError e) {
          feed.abort(e);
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
        willing.remove(this);
      }
      onLeave.accept(this, giveBackClaimed);
    }

    private void lineUp() {
      boolean hasBytes =
          !remote || credit == Long.MAX_VALUE || bytesSinceRequest < REMOTE_BYTES_A_REQUEST;
      if (!inLine && !closed && !suspended && credit > 0 && holding < prefetch && hasBytes) {
        inLine = true;
        if (willing.isEmpty() || willing.getLast().priority >= priority) {
          willing.add(this);
        } else {
          lineUpBeforeLower();
        }
      }
    }

    private void lineUpBeforeLower() {
      ArrayDeque<Taker> ahead = new ArrayDeque<>();
      while (willing.getFirst().priority >= priority) {
        ahead.push(willing.removeFirst());
      }
      willing.addFirst(this);
      ahead.forEach(willing::addFirst);
    }

    private void take(EmbeddedDelivery offer) {
      inLine = false;
      credit -= credit == Long.MAX_VALUE ? 0 : 1;
      holding++;
      bytesSinceRequest += offer.bytes;
      offer.taker = this;
      lineUp();
      try {
        receiver.accept(offer);
      } catch (RuntimeException | Error e) {
        suspend(offer);
        Callbacks.report(e);
      }
    }

    /**
     * The receiver has thrown. Other consumers get the offer, and this one is tried again later.
     */
    private void suspend(EmbeddedDelivery offer) {
      suspended = true;
      inLine = false;
      willing.remove(this);
      credit += credit == Long.MAX_VALUE ? 0 : 1;
      offer.settle(Outcome.RELEASE);
      feed.postIn(SUSPENSION, this::resume);
    }

    private void resume() {
      synchronized (DeliveryBuffer.this) {
        suspended = false;
        lineUp();
        dispatch();
      }
    }
  }

  /** How many offers the consumers could take now. */
  synchronized long room() {
    return willing.stream()
        .filter(taker -> onlyServed == null || taker == onlyServed)
        .mapToLong(taker -> Math.min(taker.credit, taker.prefetch - taker.holding))
        .sum();
  }

  /** With null, all are served. */
  synchronized void serveOnly(@Nullable Taker taker) {
    onlyServed = taker;
    dispatch();
  }

  synchronized boolean isHandedOut(EmbeddedDelivery offer) {
    return offer.taker != null;
  }

  /** How many offers no consumer has yet. */
  int size() {
    return size;
  }

  synchronized @Nullable EmbeddedDelivery first() {
    return buffer.peekFirst();
  }

  /** The offer that would be handed out last. */
  synchronized @Nullable EmbeddedDelivery last() {
    return buffer.peekLast();
  }

  synchronized boolean isWith(EmbeddedDelivery offer, Taker taker) {
    return offer.taker == taker;
  }

  synchronized void addAll(List<EmbeddedDelivery> offers) {
    offers.forEach(this::insert);
    dispatch();
  }

  private void insert(EmbeddedDelivery offer) {
    if (buffer.isEmpty() || buffer.getLast().ranksBefore(offer.rankKey, offer.number)) {
      buffer.addLast(offer);
      return;
    }
    ArrayDeque<EmbeddedDelivery> later = new ArrayDeque<>();
    while (!buffer.isEmpty() && !buffer.getLast().ranksBefore(offer.rankKey, offer.number)) {
      later.addFirst(buffer.removeLast());
    }
    buffer.addLast(offer);
    buffer.addAll(later);
  }

  /** The offer has ended: it leaves the buffer, or gives its consumer room. */
  synchronized void remove(EmbeddedDelivery offer) {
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

  /** Asks once for more, when a consumer has room. */
  synchronized void refillOnRoom() {
    refillOnRoom = true;
    dispatch();
  }

  private @Nullable Taker nextTaker() {
    if (buffer.isEmpty()) {
      return null;
    }
    return onlyServed == null ? willing.poll() : willing.remove(onlyServed) ? onlyServed : null;
  }

  private void dispatch() {
    // A receiver that grants credit or settles comes back here, and the loop below sees to that.
    if (dispatching) {
      return;
    }
    dispatching = true;
    try {
      for (Taker next = nextTaker(); next != null; next = nextTaker()) {
        next.take(buffer.removeFirst());
      }
    } finally {
      dispatching = false;
    }
    size = buffer.size();
    if (size <= refillAt || (refillOnRoom && room() > 0)) {
      refillAt = -1;
      refillOnRoom = false;
      feed.post(feed.queue::wake);
    }
  }
}
