package io.warrenmq.runtime.backend;

import io.warrenmq.runtime.backend.ability.KeyOperations;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * A back end's part of one of the application's transactions. A back end with a store of its own
 * holds the sends back until it is told the outcome, and delivers them if the process dies first.
 * One that writes to the application's database lets that database decide.
 */
public interface Transaction {
  /** Confirms once the commit is sure to deliver the message. Never waits for room. */
  void send(Destination destination, Envelope envelope, Confirm confirm);

  default Sender sender(Destination destination) {
    return (envelope, confirm) -> send(destination, envelope, confirm);
  }

  /**
   * Cancels and reschedules by key within this transaction; empty if the back end has no keys. Each
   * operation returns its outcome for the present state, and takes effect with the commit.
   */
  default Optional<KeyOperations> keys() {
    return Optional.empty();
  }

  /** Called on the thread of a JTA transaction before it commits, to write what was buffered. */
  default void flush() {}

  CompletableFuture<Void> commit();

  CompletableFuture<Void> rollback();

  /** For an unknown outcome. As after a crash, the sends are delivered and key changes dropped. */
  CompletableFuture<Void> endInDoubt();
}
