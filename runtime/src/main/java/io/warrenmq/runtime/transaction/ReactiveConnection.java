package io.warrenmq.runtime.transaction;

import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * A connection of Hibernate Reactive, which has no hook before the commit of a stateless session
 * and none after a failure. The build makes its connection class implement this interface, renames
 * that class's begin, commit and rollback to the {@code original} methods, and has the old names
 * call the {@code warren} ones.
 */
public interface ReactiveConnection {
  String IMPLEMENTATION = "org.hibernate.reactive.pool.impl.SqlClientConnection";

  CompletionStage<Void> originalBegin();

  CompletionStage<Void> originalCommit();

  CompletionStage<Void> originalRollback();

  /** The transaction that began last on this connection. */
  @Nullable ReactiveTransaction getWarrenTransaction();

  void setWarrenTransaction(ReactiveTransaction transaction);

  default CompletionStage<Void> warrenBegin() {
    ReactiveTransaction last = getWarrenTransaction();
    if (last != null && last.isOpen()) {
      // Hibernate Reactive refuses this begin, and the first transaction goes on.
      return originalBegin();
    }
    ReactiveTransaction transaction = new ReactiveTransaction();
    setWarrenTransaction(transaction);
    return transaction.begin(this::originalBegin);
  }

  default CompletionStage<Void> warrenCommit() {
    ReactiveTransaction transaction = getWarrenTransaction();
    return transaction == null
        ? originalCommit()
        : transaction.commit(this::originalCommit, this::originalRollback);
  }

  /** Closing a connection in mid-transaction calls this too. */
  default CompletionStage<Void> warrenRollback() {
    ReactiveTransaction transaction = getWarrenTransaction();
    if (transaction != null) {
      transaction.rollBackIfOpen();
    }
    return originalRollback();
  }
}
