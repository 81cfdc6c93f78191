package io.warrenmq.runtime.embedded.send;

import io.warrenmq.KeyOutcome;
import io.warrenmq.runtime.backend.Confirm;
import io.warrenmq.runtime.backend.Transaction;
import io.warrenmq.runtime.backend.ability.KeyOperations;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.embedded.loop.BrokerCalls;
import io.warrenmq.runtime.embedded.queue.QueueState;
import io.warrenmq.runtime.embedded.topology.QueueRegistry;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Takes a transaction's calls from any thread to its {@link TransactionState}. */
public record BrokerTransaction(
    BrokerCalls calls, QueueRegistry registry, Senders senders, TransactionState state)
    implements Transaction, KeyOperations {

  @Override
  public void send(Destination destination, Envelope envelope, Confirm confirm) {
    senders.inTransaction(destination, state).send(envelope, confirm);
  }

  @Override
  public Optional<KeyOperations> keys() {
    return Optional.of(this);
  }

  @Override
  public CompletableFuture<KeyOutcome> cancel(Destination destination, String key) {
    return calls.ask(() -> state.cancel(queueIfOpen(destination), key));
  }

  @Override
  public CompletableFuture<KeyOutcome> reschedule(
      Destination destination, String key, Instant dueAt) {
    return calls.ask(() -> state.reschedule(queueIfOpen(destination), key, dueAt));
  }

  private QueueState queueIfOpen(Destination destination) {
    state.checkOpen();
    return registry.queueOf(destination);
  }

  @Override
  public CompletableFuture<Void> commit() {
    return calls.run(state::commit);
  }

  @Override
  public CompletableFuture<Void> rollback() {
    return calls.run(state::rollback);
  }

  @Override
  public CompletableFuture<Void> endInDoubt() {
    return calls.run(state::endInDoubt);
  }
}
