package io.warrenmq.runtime.embedded.queue;

import io.warrenmq.Limits;
import io.warrenmq.runtime.backend.model.DeathReason;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.policy.QueuePolicy;
import io.warrenmq.runtime.backend.policy.RetryPolicy;
import io.warrenmq.runtime.embedded.records.QueueOptions;
import io.warrenmq.runtime.embedded.records.QueueOptions.Kept;
import io.warrenmq.runtime.embedded.records.QueueOptions.Overflow;
import java.time.Duration;

/**
 * A queue's policy, with the extras that only a client's options or a temporary queue can set.
 *
 * @param clientDeclared a listener's client chose the policy: retries keep their position, and dead
 *     letters go wherever its exchange routes them
 * @param kept the dead letters that go to a dead-letter queue if no exchange routes them
 */
public record EffectivePolicy(
    QueuePolicy policy,
    long maxBytes,
    Overflow overflow,
    int maxPriority,
    boolean singleConsumer,
    boolean clientDeclared,
    Kept kept) {
  /** The most that a channel's temporary queue holds. */
  private static final long TEMPORARY_LENGTH = 100_000;

  public static EffectivePolicy of(QueuePolicy policy) {
    return fromSettings(policy, Overflow.REFUSE, Kept.ALL);
  }

  public static EffectivePolicy temporary(QueuePolicy set) {
    QueuePolicy policy = set.temporary(TEMPORARY_LENGTH, TEMPORARY_LENGTH);
    return fromSettings(policy, Overflow.DROP_FIRST, Kept.NONE);
  }

  private static EffectivePolicy fromSettings(QueuePolicy policy, Overflow overflow, Kept kept) {
    return new EffectivePolicy(
        policy, QueuePolicy.UNLIMITED, overflow, Limits.MAX_PRIORITY, false, false, kept);
  }

  public static EffectivePolicy of(QueueOptions options) {
    QueueOptions.Handling handling = options.handling();
    QueueOptions.Bounds bounds = options.bounds();
    QueueOptions.DeadLetters dead = options.deadLetters();
    QueuePolicy policy =
        new QueuePolicy(
            new RetryPolicy(handling.maxAttempts(), Duration.ZERO, 1, Duration.ZERO, 0),
            handling.lease(),
            dead == null ? null : Destination.exchange(dead.exchange()),
            dead == null ? null : dead.routingKey(),
            bounds.ttl(),
            bounds.maxLength(),
            null);
    return new EffectivePolicy(
        policy,
        bounds.maxBytes(),
        bounds.overflow(),
        handling.maxPriority(),
        handling.singleConsumer(),
        true,
        options.kept());
  }

  public boolean keepsAllDeadLetters() {
    return kept == Kept.ALL;
  }

  /** Whether a message that dies for this reason is stored even if no exchange routes it. */
  public boolean keepsDeadLetter(DeathReason reason) {
    return kept.includes(reason);
  }

  /** Whether a message that dies for this reason is dropped instead of dead-lettered. */
  public boolean drops(DeathReason reason) {
    return !keepsDeadLetter(reason) && policy.deadLetters() == null;
  }
}
