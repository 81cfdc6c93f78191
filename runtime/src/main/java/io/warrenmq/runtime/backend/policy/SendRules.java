package io.warrenmq.runtime.backend.policy;

import io.warrenmq.Limits;
import io.warrenmq.MessageTooLargeException;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.support.Micros;
import java.time.Duration;
import java.time.Instant;

/** How large a message may be, and when it is due. Each back end limits headers in its own way. */
public final class SendRules {
  private SendRules() {}

  public static void checkBodySize(Destination destination, Envelope envelope, int maxBytes) {
    if (envelope.body().length > maxBytes) {
      throw new MessageTooLargeException(
          "A message for the %s has %d bytes, and quarkus.warren.max-message-size is %d"
              .formatted(destination, envelope.body().length, maxBytes));
    }
  }

  /** When a send is due, and never before now. Throws if its delay is over the limit. */
  public static long dueMicros(OutgoingMetadata metadata, long nowMicros) {
    Instant at = metadata.getDeliveryTime().orElse(null);
    return at != null
        ? dueMicros(at, nowMicros)
        : nowMicros + delayMicros(metadata.getDelay().orElse(Duration.ZERO));
  }

  /** The given time, or now if it has passed. Throws if it is further ahead than the limit. */
  public static long dueMicros(Instant at, long nowMicros) {
    Instant now = Micros.toInstant(nowMicros);
    // Not Duration.between, which throws and catches an exception for a span of centuries.
    return nowMicros
        + delayMicros(
            Duration.ofSeconds(
                at.getEpochSecond() - now.getEpochSecond(), at.getNano() - now.getNano()));
  }

  /**
   * A retry's delay or a lease, in microseconds. One over {@link Limits#MAX_DELAY} is shortened to
   * that limit, whereas a send with such a delay is refused.
   */
  public static long clampedMicros(Duration wait) {
    return delayMicros(wait.compareTo(Limits.MAX_DELAY) > 0 ? Limits.MAX_DELAY : wait);
  }

  private static long delayMicros(Duration delay) {
    return Micros.of(Limits.checkDelay(delay));
  }
}
