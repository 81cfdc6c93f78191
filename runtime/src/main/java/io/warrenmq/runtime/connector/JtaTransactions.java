package io.warrenmq.runtime.connector;

import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Backend;
import io.warrenmq.runtime.backend.Transaction;
import io.warrenmq.runtime.backend.Transactions;
import jakarta.inject.Provider;
import jakarta.inject.Singleton;
import jakarta.transaction.InvalidTransactionException;
import jakarta.transaction.Status;
import jakarta.transaction.SystemException;
import jakarta.transaction.TransactionManager;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Joins the back end to the JTA transaction of the calling thread. */
@Singleton
public class JtaTransactions implements Transactions {
  private final TransactionSynchronizationRegistry registry;
  private final TransactionManager manager;
  private final Provider<Backend> backend;

  JtaTransactions(
      TransactionSynchronizationRegistry registry,
      TransactionManager manager,
      Provider<Backend> backend) {
    this.manager = manager;
    this.registry = registry;
    this.backend = backend;
  }

  @Override
  public @Nullable Transaction current() {
    int status = registry.getTransactionStatus();
    if (isOutside(status)) {
      return null;
    }
    if (status != Status.STATUS_ACTIVE) {
      throw new WarrenException(
          "The transaction on this thread can no longer commit, so nothing can be sent in it. To"
              + " send whatever its outcome, do so from a @Transactional(NOT_SUPPORTED) method");
    }
    return join();
  }

  /** An observer of a successful commit still has that transaction on its thread. */
  private static boolean isOutside(int status) {
    return status == Status.STATUS_NO_TRANSACTION || status == Status.STATUS_COMMITTED;
  }

  @Override
  public @Nullable Executor capture() {
    if (isOutside(registry.getTransactionStatus())) {
      return null;
    }
    try {
      jakarta.transaction.Transaction kept = manager.getTransaction();
      return task -> runIn(kept, task);
    } catch (SystemException e) {
      throw unusable(e);
    }
  }

  private void runIn(jakarta.transaction.Transaction kept, Runnable task) {
    try {
      if (manager.getTransaction() != null || isOutside(kept.getStatus())) {
        task.run();
        return;
      }
      manager.resume(kept);
      try {
        task.run();
      } finally {
        manager.suspend();
      }
    } catch (SystemException | InvalidTransactionException e) {
      throw unusable(e);
    }
  }

  private static WarrenException unusable(Exception cause) {
    return new WarrenException("The caller's transaction cannot be joined: " + cause, cause);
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
