package io.warrenmq.runtime.broker;

import io.warrenmq.OutgoingMetadata;
import io.warrenmq.runtime.backend.Destination;
import io.warrenmq.runtime.backend.Micros;
import io.warrenmq.runtime.broker.records.EntryState;
import org.jspecify.annotations.Nullable;

/**
 * How a message comes into queues.
 *
 * @param immediate whether {@code due} has been reached
 * @param origin where it died, if it comes as a dead letter
 */
record Arrival(long due, boolean immediate, int priority, long ttl, @Nullable Destination origin) {
  /** As its sender meant it. */
  static Arrival of(OutgoingMetadata metadata, long due, boolean immediate) {
    long ttl = metadata.getTtl().isPresent() ? Micros.of(metadata.getTtl().get()) : 0;
    return new Arrival(due, immediate, metadata.getPriority(), ttl, null);
  }

  /** An exchange routes by due time alone, and a TTL counts only once the message is routed. */
  EntryState in(Queue queue, long number) {
    long ordered = immediate ? queue.immediateDue(due) : due;
    boolean held = queue.isExchange();
    return new EntryState(
        number,
        queue.storedId(),
        ordered,
        0,
        held ? 0 : priority,
        immediate ? EntryState.IMMEDIATE : 0,
        held ? 0 : ttl,
        // Senders' clocks differ by a little all the time, which is not worth a column.
        ordered - due > Micros.SECOND ? due : 0,
        origin,
        null);
  }
}
