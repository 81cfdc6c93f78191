package io.warrenmq.runtime.backend.ability;

import io.warrenmq.KeyOutcome;
import io.warrenmq.runtime.backend.model.Destination;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;

/** Finds messages by their key. */
public interface KeyOperations {
  CompletableFuture<KeyOutcome> cancel(Destination destination, String key);

  CompletableFuture<KeyOutcome> reschedule(Destination destination, String key, Instant dueAt);
}
