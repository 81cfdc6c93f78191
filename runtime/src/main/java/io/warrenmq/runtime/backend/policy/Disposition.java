package io.warrenmq.runtime.backend.policy;

import io.warrenmq.runtime.backend.model.DeathReason;
import io.warrenmq.runtime.backend.model.Outcome;
import java.time.Duration;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * What becomes of a message after an attempt. It is decided here, and a back end carries it out.
 *
 * <p>{@code attempts} is the number of attempts spent. A null {@code failure} leaves the message's
 * last failure as it is.
 */
public sealed interface Disposition {
  Disposition REMOVE = new Remove();
  Disposition PUT_BACK = new PutBack();

  /** The message is done with. */
  record Remove() implements Disposition {}

  /** The message returns to its place, unchanged. */
  record PutBack() implements Disposition {}

  /** The message waits for another attempt. Its TTL goes on counting: see {@link Expiry}. */
  record Reschedule(long delayMicros, int attempts, @Nullable String failure)
      implements Disposition {
    /**
     * Shortens the delay to end with the TTL, or dead-letters a message that has expired. For a
     * back end that notices an expiry only when it fetches the message.
     */
    public Disposition withinTtl(long expiresAtMicros, long nowMicros) {
      return expiresAtMicros <= nowMicros
          ? new DeadLetter(DeathReason.EXPIRED, attempts, failure)
          : new Reschedule(Math.min(delayMicros, expiresAtMicros - nowMicros), attempts, failure);
    }
  }

  /** The message goes where {@link DeadLetterRouting} says. */
  record DeadLetter(DeathReason reason, int attempts, @Nullable String failure)
      implements Disposition {}

  /**
   * Decides what to do with a message whose attempt ended with this outcome. An ack and a release
   * return constants, so the usual case allocates nothing.
   *
   * @param attempts the attempts spent before the one that has ended
   */
  static Disposition of(Outcome outcome, int attempts, RetryPolicy policy, RandomGenerator random) {
    if (outcome instanceof Outcome.Ack) {
      return REMOVE;
    } else if (outcome instanceof Outcome.Retry retry) {
      return failed(
          retry.failure(), retry.delay(), DeathReason.MAX_ATTEMPTS, attempts, policy, random);
    } else if (outcome instanceof Outcome.Requeue requeue) {
      return new Reschedule(SendRules.clampedMicros(requeue.delay()), attempts, null);
    } else if (outcome instanceof Outcome.DeadLetter dead) {
      return new DeadLetter(dead.reason(), oneMore(attempts), dead.failure());
    }
    return PUT_BACK;
  }

  /** Counts a failed attempt for a message that was being handled alone when the process died. */
  static Disposition afterCrash(
      @Nullable String failure, int attempts, RetryPolicy policy, RandomGenerator random) {
    return failed(failure, null, DeathReason.CRASHED, attempts, policy, random);
  }

  private static Disposition failed(
      @Nullable String failure,
      @Nullable Duration delay,
      DeathReason ifLast,
      int attempts,
      RetryPolicy policy,
      RandomGenerator random) {
    int spent = oneMore(attempts);
    if (!policy.allowsAnother(spent)) {
      return new DeadLetter(ifLast, spent, failure);
    }
    long wait =
        delay == null ? policy.backoffMicros(spent, random) : SendRules.clampedMicros(delay);
    return new Reschedule(wait, spent, failure);
  }

  /** Stays below {@code Integer.MAX_VALUE}, which as {@code maxAttempts} means no limit. */
  private static int oneMore(int attempts) {
    return Math.min(attempts, Integer.MAX_VALUE - 2) + 1;
  }
}
