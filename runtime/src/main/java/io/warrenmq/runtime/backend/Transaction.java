package io.warrenmq.runtime.backend;

import io.warrenmq.KeyOutcome;
import io.warrenmq.WarrenException;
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

  /** Hears of a send that failed before it got this far. */
  default void refuse(WarrenException reason) {}

  /** Answers as things stand now, and takes effect with the commit. */
  CompletableFuture<KeyOutcome> cancel(Destination destination, String key);

  /** Answers as things stand now, and takes effect with the commit. */
  CompletableFuture<KeyOutcome> reschedule(Destination destination, String key, Instant dueAt);

  CompletableFuture<Void> commit();

  CompletableFuture<Void> rollback();
}
