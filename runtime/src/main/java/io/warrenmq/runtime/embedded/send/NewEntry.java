package io.warrenmq.runtime.embedded.send;

import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.policy.QueuePolicy;
import io.warrenmq.runtime.embedded.queue.EntryTable;
import io.warrenmq.runtime.embedded.queue.QueueState;
import io.warrenmq.runtime.embedded.records.Contents;
import io.warrenmq.runtime.embedded.records.EntryState;
import io.warrenmq.runtime.support.Micros;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The initial state of a message's entries, before each queue adjusts it.
 *
 * @param immediate whether {@code due} has been reached
 * @param ttl zero for none
 * @param bodyBytes what counts against a queue's limit of bytes
 * @param origin where it died, if it comes as a dead letter
 */
record NewEntry(
    long due,
    boolean immediate,
    int priority,
    long ttl,
    int bodyBytes,
    @Nullable Destination origin) {
  /** With the priority and the TTL that the sender gave the message. */
  static NewEntry of(Contents contents, long due, boolean immediate) {
    Duration ttl = contents.ttl();
    return new NewEntry(
        due,
        immediate,
        contents.priority(),
        ttl == null ? 0 : EntryTable.ttlMicros(ttl),
        contents.bodyBytes(),
        null);
  }

  /** For a dead letter that an exchange has routed. It loses its TTL. */
  static NewEntry rerouted(Contents contents, long now) {
    return new NewEntry(now, true, contents.priority(), 0, contents.bodyBytes(), null);
  }

  /** For a dead-letter queue. Without priorities, that queue is in the order of death. */
  static NewEntry dead(Contents contents, long now, Destination origin) {
    return new NewEntry(now, true, 0, 0, contents.bodyBytes(), origin);
  }

  /** An exchange's delayed messages have no priority or TTL: those count once they are routed. */
  EntryState in(QueueState queue, long number) {
    long ordered = immediate ? queue.immediateDue(due) : due;
    boolean held = queue.isExchange();
    return new EntryState(
        number,
        queue.storedId(),
        ordered,
        0,
        held ? 0 : Math.min(priority, queue.effectivePolicy().maxPriority()),
        immediate ? EntryState.IMMEDIATE : 0,
        held ? 0 : ttl,
        // Concurrent sends often shift a little. Only a large shift gets its own TTL start.
        ordered - due > Micros.SECOND ? due : 0,
        queue.effectivePolicy().maxBytes() == QueuePolicy.UNLIMITED ? 0 : bodyBytes,
        origin,
        null);
  }
}
