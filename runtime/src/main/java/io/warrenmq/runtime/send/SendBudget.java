package io.warrenmq.runtime.send;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.smallrye.mutiny.infrastructure.Infrastructure;
import io.warrenmq.BrokerFullException;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.support.CallbackThread;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the memory of the application's sends by {@code max-unconfirmed-bytes}. A send counts
 * until it is stored and its callbacks have run.
 *
 * <p>A sender that can wait does so well below the limit: once all sends hold half of it, or those
 * of its channel a quarter. That leaves room for other channels, and for senders that cannot wait.
 */
public final class SendBudget {
  /** What a send takes in memory beyond its body and headers. */
  private static final long OVERHEAD_BYTES = 300;

  private static final long HEADER_VALUE_BYTES = 24;
  private static final long RECHECK_MILLIS = 100;
  private static final long LONGEST_WAIT_NANOS = SECONDS.toNanos(60);

  private final long limitBytes;
  private final AtomicLong totalBytes = new AtomicLong();
  private final AtomicReference<@Nullable CompletableFuture<Void>> nextRelease =
      new AtomicReference<>();

  public SendBudget(long limitBytes) {
    this.limitBytes = limitBytes;
  }

  /** Whether a send on this thread may wait for room. */
  public static boolean mayWait() {
    return !CallbackThread.isCurrent() && Infrastructure.canCallerThreadBeBlocked();
  }

  public Account newAccount() {
    return new Account();
  }

  static long bytesOf(Envelope envelope) {
    Map<String, Object> headers = envelope.metadata().getHeaders();
    return OVERHEAD_BYTES + envelope.body().length + (headers.isEmpty() ? 0 : bytesOf(headers));
  }

  private static long bytesOf(Object header) {
    if (header instanceof Map<?, ?> map) {
      return bytesOf(map.keySet()) + bytesOf(map.values());
    }
    if (header instanceof Collection<?> values) {
      return HEADER_VALUE_BYTES + values.stream().mapToLong(SendBudget::bytesOf).sum();
    }
    if (header instanceof String text) {
      return HEADER_VALUE_BYTES + text.length();
    }
    return HEADER_VALUE_BYTES + (header instanceof byte[] bytes ? bytes.length : 0);
  }

  /** The sends of one channel, or those of the API. Any thread may call it. */
  public final class Account {
    private final AtomicLong ownBytes = new AtomicLong();

    private Account() {}

    /** Whether a send would neither wait nor be refused. */
    public boolean hasRoom() {
      return isWithinItsShare() && totalBytes.get() < limitBytes / 2;
    }

    private boolean isWithinItsShare() {
      return ownBytes.get() < limitBytes / 4;
    }

    /** The send that crosses the limit is still taken, so that one of any size can be made. */
    public boolean isFull() {
      // The send that a callback follows still counts, and may fill the limit by itself.
      return totalBytes.get() >= (CallbackThread.isCurrent() ? 2 * limitBytes : limitBytes);
    }

    /**
     * Waits for room if this thread may block.
     *
     * @return false if there is none, even after a minute of waiting
     */
    public boolean awaitRoom() {
      if (hasRoom()) {
        return true;
      }
      if (!mayWait()) {
        return !isFull();
      }
      long start = System.nanoTime();
      while (System.nanoTime() - start < LONGEST_WAIT_NANOS) {
        CompletableFuture<Void> released = whenReleased();
        if (hasRoom()) {
          return true;
        }
        // Senders that cannot wait may keep the total above half, and must not starve this one.
        if (!completesBeforeRecheck(released) && isWithinItsShare() && !isFull()) {
          return true;
        }
      }
      return false;
    }

    /** Completes, maybe on the back end's thread, at the next release that leaves room. */
    public CompletableFuture<Void> whenReleased() {
      CompletableFuture<Void> fresh = new CompletableFuture<>();
      CompletableFuture<Void> shared = nextRelease.compareAndExchange(null, fresh);
      return shared == null ? fresh : shared;
    }

    public BrokerFullException refusal() {
      return new BrokerFullException(
          ("Sends of %d bytes await the back end or their own callbacks, and"
                  + " quarkus.warren.max-unconfirmed-bytes is %d. Await some before sending more")
              .formatted(totalBytes.get(), limitBytes));
    }

    void take(long bytes) {
      ownBytes.addAndGet(bytes);
      totalBytes.addAndGet(bytes);
    }

    void release(long bytes) {
      ownBytes.addAndGet(-bytes);
      if (totalBytes.addAndGet(-bytes) < limitBytes / 2 && nextRelease.get() != null) {
        CompletableFuture<Void> awaited = nextRelease.getAndSet(null);
        if (awaited != null) {
          awaited.complete(null);
        }
      }
    }
  }

  private static boolean completesBeforeRecheck(CompletableFuture<Void> released) {
    try {
      released.get(RECHECK_MILLIS, MILLISECONDS);
      return true;
    } catch (TimeoutException | ExecutionException e) {
      return false;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new WarrenException("Interrupted while a send waited for room", e);
    }
  }
}
