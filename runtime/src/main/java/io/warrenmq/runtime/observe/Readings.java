package io.warrenmq.runtime.observe;

import io.warrenmq.runtime.backend.metrics.Monitor;
import io.warrenmq.runtime.backend.metrics.Monitor.Reading;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Asks the back end once for all the meters of a scrape. Micrometer does not say when a scrape
 * begins, so the first meter that finds the last reading too old takes a new one.
 */
final class Readings {
  private static final Logger LOG = Logger.getLogger(Readings.class);
  private static final long FRESH_NANOS = Duration.ofMillis(500).toNanos();
  private static final long TIMEOUT_MILLIS = 2000;

  private final Monitor monitor;
  private final Consumer<Reading> listener;
  private @Nullable CompletableFuture<Reading> asked;
  private long staleAtNanos = System.nanoTime();
  private boolean answered;

  Readings(Monitor monitor, Consumer<Reading> listener) {
    this.monitor = monitor;
    this.listener = listener;
  }

  /** Gives the listener a new reading if the last is stale. False if the back end gave none. */
  synchronized boolean refresh() {
    if (System.nanoTime() - staleAtNanos >= 0) {
      // At most one request is outstanding, so they do not pile up on a slow back end.
      if (asked == null || asked.isDone()) {
        asked = monitor.read();
      }
      answered = await(asked);
      staleAtNanos = System.nanoTime() + FRESH_NANOS;
    }
    return answered;
  }

  private boolean await(CompletableFuture<Reading> reading) {
    try {
      listener.accept(reading.get(TIMEOUT_MILLIS, TimeUnit.MILLISECONDS));
      return true;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    } catch (ExecutionException | TimeoutException e) {
      LOG.debug("The back end gave no figures; health says why", e);
      return false;
    }
  }
}
