package io.warrenmq.runtime.backend;

import io.warrenmq.KeyOutcome;
import io.warrenmq.MessageState;
import io.warrenmq.MessageView;
import io.warrenmq.QueueStats;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * The back end's side of the {@code Warren} API, whose documentation applies. For an exchange, each
 * call is about the messages that it holds. Failures come through the future.
 */
public interface Administration {
  CompletableFuture<List<QueueStats>> queues();

  CompletableFuture<QueueStats> stats(Destination destination);

  CompletableFuture<KeyOutcome> cancel(Destination destination, String key);

  CompletableFuture<KeyOutcome> reschedule(Destination destination, String key, Instant dueAt);

  Pages browse(Destination destination, MessageState state);

  CompletableFuture<Long> redrive(Destination destination, long max);

  CompletableFuture<Long> redrive(Destination destination, String id);

  CompletableFuture<Long> purge(Destination destination, MessageState state);

  CompletableFuture<Long> move(String fromQueue, String toQueue);

  CompletableFuture<Void> setPaused(Destination destination, boolean paused);

  /** A queue that has consumers or that the application declared is left empty instead. */
  CompletableFuture<Void> delete(String queue);

  CompletableFuture<Void> backup(Path directory);

  /** A browse in progress. It holds nothing, so it may be dropped at any point. */
  interface Pages {
    /** An empty page is the end. Ask for one page at a time. */
    CompletableFuture<List<MessageView>> next();
  }
}
