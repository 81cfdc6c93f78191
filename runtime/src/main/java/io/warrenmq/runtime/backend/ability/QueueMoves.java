package io.warrenmq.runtime.backend.ability;

import java.util.concurrent.CompletableFuture;

/** Moves all that waits in one queue to another, delayed messages included. */
public interface QueueMoves {
  CompletableFuture<Long> move(String fromQueue, String toQueue);
}
