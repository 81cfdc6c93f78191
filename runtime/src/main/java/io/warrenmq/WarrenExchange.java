package io.warrenmq;

import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import java.time.Instant;

/**
 * One exchange, and the delayed messages that it holds until it routes them. On an unknown exchange
 * everything fails with {@link UnknownExchangeException}.
 */
public interface WarrenExchange {
  /** What it holds counts as delayed, and what it could not route when due as dead. */
  Uni<QueueStats> stats();

  Uni<String> send(Object payload);

  Uni<String> send(Object payload, OutgoingMetadata metadata);

  Uni<KeyOutcome> cancel(String key);

  Uni<KeyOutcome> reschedule(String key, Instant dueAt);

  Multi<MessageView> browse(MessageState state);

  /** Routes the oldest dead letters again, and counts them. */
  Uni<Long> redrive(long max);

  Uni<Long> redrive(String id);

  Uni<Long> purge(MessageState state);

  /** Holds every message, due or not, until {@link #resume}. */
  Uni<Void> pause();

  Uni<Void> resume();
}
