package io.warrenmq;

import java.time.Duration;

/** Tells Warren what to do with a nacked message, in place of the queue's retry policy. */
public final class NackMetadata {
  /** What becomes of the message. */
  public enum Action {
    RETRY,
    REQUEUE,
    DEAD_LETTER
  }

  private final Action action;
  private final Duration delay;

  private NackMetadata(Action action, Duration delay) {
    this.action = action;
    this.delay = Limits.checkDelay(delay);
  }

  /** Spends an attempt and waits exactly this long, with no jitter or cap. */
  public static NackMetadata retryAfter(Duration delay) {
    return new NackMetadata(Action.RETRY, delay);
  }

  /** Waits this long and spends no attempt. */
  public static NackMetadata requeue(Duration delay) {
    return new NackMetadata(Action.REQUEUE, delay);
  }

  /** Moves the message to the dead-letter queue at once. */
  public static NackMetadata deadLetter() {
    return new NackMetadata(Action.DEAD_LETTER, Duration.ZERO);
  }

  public Action getAction() {
    return action;
  }

  public Duration getDelay() {
    return delay;
  }
}
