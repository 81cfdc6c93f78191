package io.warrenmq.runtime.rabbitmq.consume;

import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the heap that fetched messages take, over all queues, from their arrival until they are
 * settled. Half of it is for fetching ahead. The other half gives a queue that holds nothing one
 * message, so queues with blocked handlers cannot starve the rest. That half may be exceeded by two
 * messages, so that a message of any size gets through. Any thread may call it.
 */
final class PrefetchBudget {
  /** What each queue may hold whatever the others do, so that small messages keep their speed. */
  private static final long ALLOWANCE_BYTES = 256 << 10;

  private final long halfBytes;

  /** The shares that wait for a single message, oldest first. */
  private final Set<Share> waiting = new LinkedHashSet<>();

  private long aheadBytes;
  private long singlesBytes;

  PrefetchBudget(long bytes) {
    this.halfBytes = bytes / 2;
  }

  Share newShare() {
    return new Share();
  }

  /** What one queue holds. The budget's lock guards it. */
  final class Share {
    private long ahead;
    private long single;
    private boolean closed;

    /**
     * Reserves bytes to fetch ahead. Returns a task that frees them, or null if there is no room.
     */
    @Nullable Runnable takeAhead(long bytes) {
      synchronized (PrefetchBudget.this) {
        if (aheadBytes + bytes > halfBytes && ahead + bytes > ALLOWANCE_BYTES) {
          return null;
        }
        waiting.remove(this);
        add(bytes, 0);
        return () -> add(-bytes, 0);
      }
    }

    /**
     * Reserves bytes for the one message of a queue that holds nothing and has an idle handler.
     * Returns as {@link #takeAhead} does. Shares that were refused get their turn in order.
     */
    @Nullable Runnable takeSingle(long bytes) {
      synchronized (PrefetchBudget.this) {
        if (ahead + single > 0) {
          return null;
        }
        waiting.add(this);
        if (singlesBytes > halfBytes || !equals(waiting.iterator().next())) {
          return null;
        }
        waiting.remove(this);
        // One queue's message leaves room for another's, unless it is over the whole budget.
        long charged = bytes > 2 * halfBytes ? bytes : Math.min(bytes, halfBytes);
        add(0, charged);
        return () -> add(0, -charged);
      }
    }

    void stopWaiting() {
      synchronized (PrefetchBudget.this) {
        waiting.remove(this);
      }
    }

    /** Frees all that this share has reserved. */
    void close() {
      synchronized (PrefetchBudget.this) {
        waiting.remove(this);
        add(-ahead, -single);
        closed = true;
      }
    }

    private void add(long toAhead, long toSingle) {
      synchronized (PrefetchBudget.this) {
        if (!closed) {
          ahead += toAhead;
          aheadBytes += toAhead;
          single += toSingle;
          singlesBytes += toSingle;
        }
      }
    }
  }
}
