package io.warrenmq.runtime.embedded.delivery;

import io.warrenmq.runtime.embedded.queue.QueueState;
import io.warrenmq.runtime.embedded.queue.Reservation;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the memory of open deliveries, over all queues.
 *
 * <p>Below the limit, a queue may hold a third of the free memory, so a queue with blocked
 * consumers leaves most of it to the others. Between the limit and twice the limit, only queues
 * that hold almost nothing may load, one after another. So even a message as large as the limit
 * finds room, whatever one other queue holds.
 *
 * <p>In every method, {@code held} is the memory of the queue's open deliveries, and {@code size}
 * that of its next delivery.
 */
public final class BodyMemory {
  /** An eighth, since twice the limit may be in use and decoding makes two more copies. */
  private long limit = Math.min(512 << 20, Runtime.getRuntime().maxMemory() / 8);

  private long total;

  /** Queues that wait for a larger share, until the total is below {@link #wakeBelow}. */
  private final Set<QueueState> atTheirShare = new LinkedHashSet<>();

  private long wakeBelow;

  /** Queues that wait to load beyond the limit, in order of arrival. */
  private final Set<QueueState> waiting = new LinkedHashSet<>();

  /** Deliveries that overtook the first waiting queue. They do not count against that queue. */
  private final Set<Reservation> overtaking = new HashSet<>();

  private @Nullable QueueState justRefused;

  /** For a test, which cannot fill an eighth of its heap. */
  public void limitTo(long bytes) {
    limit = bytes;
  }

  /** Whether a queue may load a message that no consumer has room for yet. */
  boolean allowsReadAhead(long held, int size) {
    if (isSmall(held + size)) {
      return total < 2 * limit;
    }
    return isWithinShare(held, size)
        && (total + size <= limit / 2 || held + size <= (limit - total) / 16);
  }

  /** A consumer that has no message may always have a small one. */
  boolean isSmall(long bytes) {
    return bytes <= limit / 256;
  }

  /** Whether a queue may load a message for a consumer. If not, it is woken later. */
  boolean allows(QueueState queue, long held, int size, boolean consumerHasNone) {
    if (isWithinShare(held, size)
        || (consumerHasNone && total + size <= limit)
        || (isSmall(held) && takeTurn(queue, size))) {
      return true;
    }
    atTheirShare.add(queue);
    // Well below the present total, or every ack would wake all these queues.
    wakeBelow = Math.max(wakeBelow, total - total / 8);
    return false;
  }

  private boolean isWithinShare(long held, int size) {
    return held < (limit - total) / 3 && total + size <= limit;
  }

  private boolean takeTurn(QueueState queue, int size) {
    long overtakingBytes = overtaking.stream().mapToLong(Reservation::bytes).sum();
    boolean allowed =
        isFirst(queue)
            ? total - overtakingBytes + Math.min(size, limit) <= 2 * limit
            : total + size <= 2 * limit && overtakingBytes + size <= limit / 4;
    if (!allowed) {
      if (!isFirst(queue)) {
        // The first waiting queue may have been paused or deleted, and gives way only if woken.
        wakeFirst();
      }
      waiting.add(queue);
      justRefused = queue;
    }
    return allowed;
  }

  private boolean isFirst(QueueState queue) {
    return waiting.isEmpty() || waiting.iterator().next() == queue;
  }

  private void wakeFirst() {
    if (!waiting.isEmpty()) {
      waiting.iterator().next().wake();
    }
  }

  /** A poll cannot wait for memory. It is refused instead, and so only well past the limit. */
  boolean allowsPoll(long held, int size) {
    long most = isSmall(held) ? 2 * limit : limit + limit / 2;
    return held < limit / 2 && total + Math.min(size, limit) <= most;
  }

  /** Ends a queue's round of requests. It stays among the waiting queues only if it was refused. */
  void onPrefetchDone(QueueState queue) {
    if (justRefused != queue && !waiting.isEmpty() && waiting.remove(queue)) {
      wakeFirst();
    }
    justRefused = null;
  }

  void onReserved(QueueState queue, Reservation delivery) {
    total += delivery.bytes();
    if (total > limit && !isSmall(delivery.bytes()) && !isFirst(queue)) {
      overtaking.add(delivery);
    }
  }

  void onDeliveryEnded(Reservation delivery) {
    free(delivery.bytes());
    if (!overtaking.isEmpty() && overtaking.remove(delivery)) {
      waiting.forEach(QueueState::wake);
    }
  }

  /** Counts bytes that are in use already, whatever the limit. */
  void add(long bytes) {
    total += bytes;
  }

  void free(long bytes) {
    total -= bytes;
    wakeFirst();
    if (total < wakeBelow) {
      atTheirShare.forEach(QueueState::wake);
      atTheirShare.clear();
      wakeBelow = 0;
    }
  }
}
