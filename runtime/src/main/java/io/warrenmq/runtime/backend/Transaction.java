package io.warrenmq.runtime.backend;

import io.warrenmq.KeyOutcome;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;

/**
 * Sends and key changes that follow the outcome of an application's transaction. If the process
 * dies first, the sends are delivered and the key changes are dropped.
 */
public interface Transaction {
  /** Stores and confirms at once, but delivers only after the commit. Fails when full. */
  void send(Destination destination, Envelope envelope, Confirm confirm);

  default Sender sender(Destination destination) {
    return (envelope, confirm) -> send(destination, envelope, confirm);
  }

  /** Answers as things stand now, and takes effect with the commit. */
  CompletableFuture<KeyOutcome> cancel(Destination destination, String key);

  /** Answers as things stand now, and takes effect with the commit. */
  CompletableFuture<KeyOutcome> reschedule(Destination destination, String key, Instant dueAt);

  CompletableFuture<Void> commit();

  CompletableFuture<Void> rollback();

  /** For an unknown outcome. As after a crash, the sends are delivered and key changes dropped. */
  CompletableFuture<Void> endInDoubt();
}
