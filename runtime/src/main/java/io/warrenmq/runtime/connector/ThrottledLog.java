package io.warrenmq.runtime.connector;

import io.warrenmq.runtime.backend.Text;
import java.time.Duration;
import java.util.function.Supplier;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Counts one kind of failure, and logs only a few a period. */
public final class ThrottledLog {
  private static final Logger LOG = Logger.getLogger("io.warrenmq.channels");
  private static final long PERIOD_NANOS = Duration.ofSeconds(10).toNanos();
  private static final int LINES_PER_PERIOD = 10;

  private final Logger.Level level;
  private long periodStartNanos = System.nanoTime();
  private int lines;
  private long count;

  public ThrottledLog(Logger.Level level) {
    this.level = level;
  }

  public void log(@Nullable Throwable trace, Supplier<String> line) {
    String suffix = admit();
    if (suffix != null) {
      LOG.log(level, Text.oneLine(line.get()) + suffix, trace);
    }
  }

  private synchronized @Nullable String admit() {
    count++;
    long now = System.nanoTime();
    if (now - periodStartNanos > PERIOD_NANOS) {
      periodStartNanos = now;
      lines = 0;
    }
    if (lines == LINES_PER_PERIOD) {
      return null;
    }
    if (++lines == LINES_PER_PERIOD) {
      return " (%d so far; the next few seconds' are only counted)".formatted(count);
    }
    return count > 1 ? " (%d so far)".formatted(count) : "";
  }
}
