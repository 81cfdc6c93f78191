package io.warrenmq.runtime.backend;

import io.warrenmq.MessageState;
import io.warrenmq.QueueStats;
import io.warrenmq.runtime.backend.ability.Abilities;
import io.warrenmq.runtime.backend.model.Destination;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * The calls of the {@code Warren} API that every back end has; {@link Abilities} has the others.
 * The API's documentation applies. For an exchange, each call is about the messages that it holds.
 * Failures come through the future.
 */
public interface Administration {
  CompletableFuture<List<QueueStats>> queues();

  CompletableFuture<QueueStats> stats(Destination destination);

  CompletableFuture<Long> redrive(Destination destination, long max);

  CompletableFuture<Long> redrive(Destination destination, String id);

  CompletableFuture<Long> purge(Destination destination, MessageState state);

  /** A queue that has consumers or that the application declared is left empty instead. */
  CompletableFuture<Void> delete(String queue);
}
