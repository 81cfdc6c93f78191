package io.warrenmq;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Thrown by a handler to have its message again after exactly the given time. It spends an attempt.
 */
public class RetryAfterException extends WarrenException {
  private static final long serialVersionUID = 1L;

  private final Duration delay;

  public RetryAfterException(Duration delay) {
    this(delay, null);
  }

  public RetryAfterException(Duration delay, @Nullable Throwable cause) {
    super("Retry after " + delay, cause);
    this.delay = Limits.checkDelay(delay);
  }

  public Duration getDelay() {
    return delay;
  }
}
