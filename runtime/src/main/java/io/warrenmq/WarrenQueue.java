package io.warrenmq;

import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import java.time.Instant;

/**
 * One queue. A change is on disk once it completes. On an unknown queue everything but a send fails
 * with {@link UnknownQueueException}.
 */
public interface WarrenQueue {
  Uni<QueueStats> stats();

  /** Creates the queue if need be, and gives the message's id. */
  Uni<String> send(Object payload);

  /** Gives the message's id, or that of the waiting one if {@link OnDuplicate#KEEP} kept it. */
  Uni<String> send(Object payload, OutgoingMetadata metadata);

  /** Removes every waiting message with the key. One in flight is then not retried. */
  Uni<KeyOutcome> cancel(String key);

  /** Gives every waiting message with the key a new due time. */
  Uni<KeyOutcome> reschedule(String key, Instant dueAt);

  /** Reads a page at a time and consumes nothing. Delayed messages come by due time. */
  Multi<MessageView> browse(MessageState state);

  /** Moves the oldest dead letters back, with fresh attempts and TTL, and counts them. */
  Uni<Long> redrive(long max);

  /** Moves one dead letter back. Gives 1, or 0 if none has that id. */
  Uni<Long> redrive(String id);

  /** Removes the messages in that state, and counts them. Those in flight are not retried. */
  Uni<Long> purge(MessageState state);

  /** Moves the ready and delayed messages, with their due times, and counts them. */
  Uni<Long> moveTo(String queue);

  /** Stops deliveries, also across a restart. Sends go on. */
  Uni<Void> pause();

  Uni<Void> resume();

  /** Removes the queue with its messages. Its dead-letter queue stays. */
  Uni<Void> delete();
}
