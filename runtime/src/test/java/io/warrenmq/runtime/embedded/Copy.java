package io.warrenmq.runtime.embedded;

import io.warrenmq.OutgoingMetadata;
import io.warrenmq.runtime.backend.model.DeathReason;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import java.util.Arrays;
import java.util.List;
import java.util.Set;

/** One message in one queue or exchange: as the model expects it, or as a store has it. */
final class Copy implements Cloneable {
  /** What a sender handed in. The body starts with the name, which is unique. */
  record Message(String name, Envelope envelope) {
    OutgoingMetadata metadata() {
      return envelope.metadata();
    }
  }

  /** {@code expiredIn} holds the queues that it has left by expiry since it last failed. */
  record Death(DeathReason reason, int attempts, long at, Set<String> expiredIn) {}

  Message message;
  Destination at;
  String routingKey;
  long due;
  boolean immediate;
  long ttl;
  long ttlStart;
  int priority;
  int attempts;
  String failure;
  boolean holdsGroup;
  DeathReason pendingDeathReason;
  Destination origin;
  Death death;

  /** The store's tie-break for equal due times. Zero until the model has seen it. */
  long number;

  /** The crashes at which the store says it was taken. */
  int crashes;

  // The rest is the model's alone.
  int arrivalStep;
  int placingStep;
  Destination cameFrom;
  Model.Work uncommittedIn;
  boolean standby;

  /** Uncommitted, and sent with FAIL straight to where it is, with no cancel before. */
  boolean exclusive;

  boolean inFlight;
  boolean cancelled;
  Aftermath.Version version;

  boolean hasKey(String key) {
    return message.metadata().getKey().filter(key::equals).isPresent();
  }

  String group() {
    return at.isQueue() ? message.metadata().getGroup().orElse(null) : null;
  }

  boolean isWaiting() {
    return !inFlight && uncommittedIn == null;
  }

  boolean isDue(long now) {
    return immediate || due <= now;
  }

  /**
   * Whether {@code found} is this copy, ignoring its hold on its group. A new message that is due
   * at once may have been given a later due time, which keeps it behind those before it.
   */
  boolean describes(Copy found) {
    return message.name().equals(found.message.name())
        && (number == 0 || number == found.number)
        && ((number == 0 && immediate) ? due <= found.due : due == found.due)
        && details().equals(found.details());
  }

  private List<Object> details() {
    return Arrays.asList(
        at,
        routingKey,
        immediate,
        ttl,
        ttlStart,
        priority,
        attempts,
        failure,
        pendingDeathReason,
        origin,
        death);
  }

  @Override
  public Copy clone() {
    try {
      return (Copy) super.clone();
    } catch (CloneNotSupportedException e) {
      throw new AssertionError(e);
    }
  }

  @Override
  public String toString() {
    return "%s#%d due=%d holdsGroup=%b %s%n"
        .formatted(message.name(), number, due, holdsGroup, details());
  }
}
