package io.warrenmq.runtime.connector;

import io.warrenmq.DuplicateKeyException;
import io.warrenmq.KeyOutcome;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Confirm;
import io.warrenmq.runtime.backend.Destination;
import io.warrenmq.runtime.backend.Envelope;
import io.warrenmq.runtime.backend.MessageId;
import io.warrenmq.runtime.backend.Transaction;
import jakarta.transaction.Status;
import jakarta.transaction.Synchronization;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * A back end's transaction that ends with a JTA transaction. The commit waits until every send is
 * stored, awaited or not, and fails if one was refused: no committed row lacks its message.
 */
final class JoinedTransaction implements Transaction, Synchronization {
  private static final Logger LOG = Logger.getLogger(JoinedTransaction.class);

  private static final ThreadLocal<@Nullable JoinedTransaction> ACKING = new ThreadLocal<>();

  private final Transaction delegate;
  private final CompletableFuture<Boolean> committed = new CompletableFuture<>();
  private int unconfirmed;
  private boolean committing;
  private @Nullable WarrenException refusal;

  JoinedTransaction(Transaction delegate) {
    this.delegate = delegate;
  }

  @Override
  public void send(Destination destination, Envelope envelope, Confirm confirm) {
    boolean late = opened();
    delegate.send(
        destination,
        envelope,
        new Confirm() {
          @Override
          public void stored(MessageId id) {
            confirmed(null);
            confirm.stored(id);
          }

          @Override
          public void refused(WarrenException reason) {
            confirmed(reason);
            confirm.refused(reason);
          }
        });
    if (late) {
      // Sent from a later synchronization, such as an entity listener in the last flush.
      beforeCompletion();
    }
  }

  private synchronized boolean opened() {
    unconfirmed++;
    return committing;
  }

  private synchronized void confirmed(@Nullable WarrenException reason) {
    unconfirmed--;
    if (reason != null) {
      refuse(reason);
    }
    notifyAll();
  }

  /** A duplicate key spoils nothing, since a message with that key is there. */
  @Override
  public synchronized void refuse(WarrenException reason) {
    if (refusal == null && !(reason instanceof DuplicateKeyException)) {
      refusal = reason;
    }
  }

  @Override
  public synchronized void beforeCompletion() {
    committing = true;
    try {
      while (unconfirmed > 0) {
        wait();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new WarrenException("Interrupted before the transaction's messages were stored", e);
    }
    if (refusal != null) {
      throw new WarrenException(
          "The transaction is rolled back, since a send in it failed: " + refusal.getMessage(),
          refusal);
    }
  }

  /** An outcome in doubt delivers, as a crash would. */
  @Override
  public void afterCompletion(int status) {
    boolean commits = status != Status.STATUS_ROLLEDBACK;
    CompletableFuture<Void> end = commits ? commit() : rollback();
    var unused =
        end.whenComplete(
            (stored, failure) -> {
              if (failure != null) {
                LOG.error("The end of a transaction was not stored; its sends count", failure);
              }
              committed.complete(commits && failure == null);
            });
  }

  /**
   * Acks a message that was sent in this transaction. Its ack may lead to that of the input that it
   * was made from, which asks for {@link #commitBehindAck}: a rollback would lose both.
   */
  void ack(Message<?> sent) {
    ACKING.set(this);
    try {
      sent.ack();
    } finally {
      ACKING.remove();
    }
  }

  /** Whether the transaction commits that this thread's ack comes of. Null if there is none. */
  static @Nullable CompletableFuture<Boolean> commitBehindAck() {
    JoinedTransaction acking = ACKING.get();
    return acking == null ? null : acking.committed;
  }

  @Override
  public CompletableFuture<KeyOutcome> cancel(Destination destination, String key) {
    return delegate.cancel(destination, key);
  }

  @Override
  public CompletableFuture<KeyOutcome> reschedule(
      Destination destination, String key, Instant dueAt) {
    return delegate.reschedule(destination, key, dueAt);
  }

  @Override
  public CompletableFuture<Void> commit() {
    return delegate.commit();
  }

  @Override
  public CompletableFuture<Void> rollback() {
    return delegate.rollback();
  }
}
