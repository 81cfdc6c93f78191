package io.warrenmq.runtime.transaction;

import io.warrenmq.DuplicateKeyException;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Sender;
import io.warrenmq.runtime.backend.Transaction;
import io.warrenmq.runtime.backend.ability.KeyOperations;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.support.FailureText;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Warren's part of one of the application's transactions. The commit waits until every send is
 * stored, awaited or not, and fails if one has failed: no committed row lacks its message.
 */
public final class JoinedTransaction {
  private static final Logger LOG = Logger.getLogger(JoinedTransaction.class);

  /** How the application's transaction ended. */
  enum End {
    COMMITTED,
    ROLLED_BACK,
    /** The database did not answer the commit. */
    IN_DOUBT
  }

  private final Transaction backendTransaction;
  private final CompletableFuture<Boolean> committed = new CompletableFuture<>();

  // Guarded by this.
  private int openSends;
  private @Nullable CompletableFuture<Void> noOpenSends;
  private @Nullable Throwable failure;
  private boolean prepared;
  private boolean ended;

  JoinedTransaction(Transaction backendTransaction) {
    this.backendTransaction = backendTransaction;
  }

  public synchronized void sendBegan() {
    openSends++;
  }

  public Sender sender(Destination destination) {
    return backendTransaction.sender(destination);
  }

  /** A duplicate key does not fail the commit, since a message with that key is there. */
  public void sendEnded(@Nullable Throwable sendFailure) {
    CompletableFuture<Void> awaited = null;
    synchronized (this) {
      if (failure == null && !(sendFailure instanceof DuplicateKeyException)) {
        failure = sendFailure;
      }
      if (--openSends == 0) {
        awaited = noOpenSends;
        noOpenSends = null;
      }
    }
    if (awaited != null) {
      awaited.complete(null);
    }
  }

  /**
   * For a send that comes after {@link #markPrepared}, as one from an entity listener's flush can.
   */
  public void awaitSendsIfCommitting() {
    if (isPrepared()) {
      prepareAndWait();
    }
  }

  /** Only for a back end that has keys. */
  public KeyOperations keys() {
    return backendTransaction.keys().orElseThrow();
  }

  /** Completes once the back end has the outcome: with true only after a commit that is certain. */
  public CompletableFuture<Boolean> committed() {
    return committed;
  }

  /** Returns when the application's transaction may commit, and throws if it must roll back. */
  void prepareAndWait() {
    backendTransaction.flush();
    try {
      whenNoSendIsOpen().thenRun(this::markPrepared).get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new WarrenException("Interrupted before the transaction's messages were stored", e);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof WarrenException refusal
          ? refusal
          : new WarrenException("The transaction's messages could not be stored", e.getCause());
    }
  }

  synchronized CompletableFuture<Void> whenNoSendIsOpen() {
    if (openSends == 0) {
      return CompletableFuture.completedFuture(null);
    }
    if (noOpenSends == null) {
      noOpenSends = new CompletableFuture<>();
    }
    return noOpenSends;
  }

  /** Agrees to the commit, or throws if a send has failed. No send may be open. */
  synchronized void markPrepared() {
    if (failure != null) {
      throw new WarrenException(
          "The transaction is rolled back, since a send in it failed: " + FailureText.of(failure),
          failure);
    }
    prepared = true;
  }

  /** Whether Warren has agreed to the commit. */
  synchronized boolean isPrepared() {
    return prepared;
  }

  /** Removes the sends and makes the commit fail, unless Warren has agreed to it already. */
  void abort(WarrenException reason) {
    synchronized (this) {
      if (prepared) {
        return;
      }
      failure = reason;
    }
    end(End.ROLLED_BACK);
  }

  void end(End end) {
    synchronized (this) {
      if (ended) {
        return;
      }
      ended = true;
    }
    if (end == End.IN_DOUBT) {
      LOG.warn("The outcome of a commit is unknown, so the messages sent in it are delivered");
    }
    CompletableFuture<Void> stored =
        switch (end) {
          case COMMITTED -> backendTransaction.commit();
          case ROLLED_BACK -> backendTransaction.rollback();
          case IN_DOUBT -> backendTransaction.endInDoubt();
        };
    var unused =
        stored.whenComplete(
            (done, error) -> {
              committed.complete(end == End.COMMITTED && error == null);
              if (error != null) {
                LOG.error(
                    "The end of a transaction was not stored; its messages may be delivered",
                    error);
              }
            });
  }
}
