package io.warrenmq.runtime.connector;

import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Backend;
import io.warrenmq.runtime.backend.Transaction;
import io.warrenmq.runtime.backend.Transactions;
import jakarta.inject.Provider;
import jakarta.inject.Singleton;
import jakarta.transaction.Status;
import jakarta.transaction.TransactionSynchronizationRegistry;
import org.jspecify.annotations.Nullable;

/** Joins the back end to the JTA transaction of the calling thread. */
@Singleton
public class JtaTransactions implements Transactions {
  private final TransactionSynchronizationRegistry registry;
  private final Provider<Backend> backend;

  JtaTransactions(TransactionSynchronizationRegistry registry, Provider<Backend> backend) {
    this.registry = registry;
    this.backend = backend;
  }

  @Override
  public @Nullable Transaction current() {
    int status = registry.getTransactionStatus();
    // An observer of a successful commit still has that transaction on its thread.
    if (status == Status.STATUS_NO_TRANSACTION || status == Status.STATUS_COMMITTED) {
      return null;
    }
    if (status != Status.STATUS_ACTIVE) {
      throw new WarrenException(
          "The transaction on this thread can no longer commit, so nothing can be sent in it. To"
              + " send whatever its outcome, do so from a @Transactional(NOT_SUPPORTED) method");
    }
    return join();
  }

  private Transaction join() {
    if (registry.getResource(this) instanceof Transaction joined) {
      return joined;
    }
    JoinedTransaction joined = new JoinedTransaction(backend.get().begin());
    registry.registerInterposedSynchronization(joined);
    registry.putResource(this, joined);
    return joined;
  }
}
