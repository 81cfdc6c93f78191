package io.warrenmq.runtime.support;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Counts one kind of failure, and logs only a few a period. Its last line has the true total. */
public final class RateLimitedLog {
  private static final Logger LOG = Logger.getLogger("io.warrenmq.channels");
  private static final long PERIOD_NANOS = Duration.ofSeconds(10).toNanos();
  private static final int LINES_PER_PERIOD = 10;
  private static final Set<RateLimitedLog> OWING_A_TOTAL = ConcurrentHashMap.newKeySet();

  private final Logger.Level level;

  // Guarded by this.
  private long periodStartNanos = System.nanoTime();
  private int lines;
  private long count;
  private @Nullable Supplier<String> lastUnlogged;

  public RateLimitedLog(Logger.Level level) {
    this.level = level;
  }

  /** For the stop, which comes before the end of the period. */
  public static void logTotals() {
    OWING_A_TOTAL.forEach(RateLimitedLog::logTotal);
  }

  public void log(@Nullable Throwable trace, Supplier<String> line) {
    String suffix = admit(line);
    if (suffix != null) {
      LOG.log(level, Text.oneLine(line.get()) + suffix, trace);
    }
  }

  private synchronized @Nullable String admit(Supplier<String> line) {
    count++;
    long now = System.nanoTime();
    if (now - periodStartNanos > PERIOD_NANOS) {
      periodStartNanos = now;
      lines = 0;
    }
    if (lines == LINES_PER_PERIOD) {
      lastUnlogged = line;
      if (OWING_A_TOTAL.add(this)) {
        long rest = periodStartNanos + PERIOD_NANOS - now;
        CompletableFuture.delayedExecutor(rest, NANOSECONDS, Runnable::run).execute(this::logTotal);
      }
      return null;
    }
    lastUnlogged = null;
    if (++lines == LINES_PER_PERIOD) {
      return " (%d so far; the next few seconds' are only counted)".formatted(count);
    }
    return count > 1 ? " (%d so far)".formatted(count) : "";
  }

  private synchronized void logTotal() {
    OWING_A_TOTAL.remove(this);
    if (lastUnlogged != null) {
      LOG.log(level, Text.oneLine(lastUnlogged.get()) + " (%d so far)".formatted(count));
      lastUnlogged = null;
    }
  }
}
