package io.warrenmq.runtime.backend.policy;

import io.warrenmq.runtime.backend.model.Destination;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Where a dead letter goes: through its queue's dead-letter exchange if that has a target for it,
 * and else to {@link QueuePolicy#deadLetterQueue}.
 */
public final class DeadLetterRouting {
  private DeadLetterRouting() {}

  /** Null if the queue has no dead-letter exchange. */
  public static @Nullable Destination exchange(QueuePolicy policy) {
    Destination to = policy.deadLetters();
    return to == null || to.isQueue() ? null : to;
  }

  public static String routingKey(QueuePolicy policy, String messageKey) {
    return Objects.requireNonNullElse(policy.deadLetterRoutingKey(), messageKey);
  }

  /**
   * Picks the matched queues that get a dead letter. The queue that it came from is left out, since
   * it would fail there again. If only temporary queues remain, which may lose it, none is picked.
   */
  public static <Q> List<Q> targets(List<Q> matched, Q origin, Predicate<Q> isTemporary) {
    List<Q> others = matched.stream().filter(queue -> !queue.equals(origin)).toList();
    return others.stream().allMatch(isTemporary) ? List.of() : others;
  }
}
