package io.warrenmq.runtime.transaction;

import com.arjuna.ats.internal.jta.transaction.arjunacore.TransactionImple;
import io.smallrye.common.annotation.Identifier;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.transaction.JoinedTransaction.End;
import jakarta.enterprise.inject.Default;
import jakarta.inject.Provider;
import jakarta.inject.Singleton;
import jakarta.transaction.InvalidTransactionException;
import jakarta.transaction.Status;
import jakarta.transaction.Synchronization;
import jakarta.transaction.SystemException;
import jakarta.transaction.TransactionManager;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.util.concurrent.Executor;
import javax.transaction.xa.XAException;
import org.jspecify.annotations.Nullable;

/** Joins the back end to the JTA transaction of the calling thread. */
@Singleton
@Default
@Identifier(JtaTransactions.ID)
public class JtaTransactions implements TransactionLocator {
  /** Finds this bean where {@link ReactiveTransactions} is the default one. */
  static final String ID = "warren-jta";

  private final TransactionSynchronizationRegistry registry;
  private final TransactionManager manager;
  private final Provider<OpenTransactions> open;

  JtaTransactions(
      TransactionSynchronizationRegistry registry,
      TransactionManager manager,
      Provider<OpenTransactions> open) {
    this.manager = manager;
    this.registry = registry;
    this.open = open;
  }

  @Override
  public @Nullable JoinedTransaction current() {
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

  private JoinedTransaction join() {
    if (registry.getResource(this) instanceof JoinedTransaction joined) {
      return joined;
    }
    JoinedTransaction joined = open.get().begin();
    try {
      registry.registerInterposedSynchronization(new Completion(joined, manager.getTransaction()));
    } catch (SystemException | RuntimeException e) {
      joined.end(End.ROLLED_BACK);
      throw unusable(e);
    }
    registry.putResource(this, joined);
    return joined;
  }

  private record Completion(JoinedTransaction joined, jakarta.transaction.Transaction jta)
      implements Synchronization {
    @Override
    public void beforeCompletion() {
      joined.prepareAndWait();
    }

    @Override
    public void afterCompletion(int status) {
      if (status == Status.STATUS_COMMITTED) {
        joined.end(End.COMMITTED);
      } else if (!joined.isPrepared() || (status == Status.STATUS_ROLLEDBACK && !lostItsAnswer())) {
        joined.end(End.ROLLED_BACK);
      } else {
        joined.end(End.IN_DOUBT);
      }
    }

    /** Agroal reports any exception of a commit as a rollback, with that exception as the cause. */
    private boolean lostItsAnswer() {
      return jta instanceof TransactionImple narayana
          && narayana.getDeferredThrowables().stream()
              .anyMatch(
                  failure ->
                      failure instanceof XAException xa
                          && xa.errorCode == XAException.XA_RBROLLBACK
                          && xa.getCause() != null
                          && !CommitFailures.isRefusal(xa.getCause()));
    }
  }
}
