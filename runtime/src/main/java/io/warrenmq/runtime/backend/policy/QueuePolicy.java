package io.warrenmq.runtime.backend.policy;

import io.warrenmq.runtime.backend.model.Destination;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How one queue treats its messages.
 *
 * @param lease the visibility timeout
 * @param deadLetters where dead letters go; {@code <name>.dead} if null or unroutable
 * @param deadLetterRoutingKey for a dead-letter exchange; the message's own if null
 * @param maxLength the most waiting messages, or {@link #UNLIMITED}
 */
public record QueuePolicy(
    RetryPolicy retry,
    Duration lease,
    @Nullable Destination deadLetters,
    @Nullable String deadLetterRoutingKey,
    @Nullable Duration ttl,
    long maxLength,
    @Nullable RateLimit rateLimit) {
  public static final long UNLIMITED = Long.MAX_VALUE;
  public static final String DEAD_SUFFIX = ".dead";
  public static final QueuePolicy DEFAULT =
      new QueuePolicy(
          RetryPolicy.DEFAULT, Duration.ofMinutes(30), null, null, null, UNLIMITED, null);

  /** At most {@code deliveries} in each {@code period}, spread evenly. */
  public record RateLimit(long deliveries, Duration period) {}

  /** The queue that takes the dead letters of {@code queue}, unless an exchange routes them. */
  public String deadLetterQueue(String queue) {
    return deadLetters != null && deadLetters.isQueue() ? deadLetters.name() : queue + DEAD_SUFFIX;
  }

  /**
   * This policy for a temporary queue, which keeps no dead letters and is always bounded. The back
   * end drops such a queue's oldest message when it is full.
   *
   * @param defaultLength applies if no {@code max-length} is set
   * @param longest the most that {@code max-length} may ask for
   */
  public QueuePolicy temporary(long defaultLength, long longest) {
    long length = maxLength == UNLIMITED ? defaultLength : Math.min(maxLength, longest);
    return new QueuePolicy(retry, lease, null, null, ttl, length, rateLimit);
  }
}
