package io.warrenmq.runtime.transaction;

import io.quarkus.runtime.Startup;
import io.smallrye.common.annotation.Identifier;
import io.vertx.core.Context;
import io.warrenmq.WarrenException;
import jakarta.annotation.Priority;
import jakarta.enterprise.inject.Alternative;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Provider;
import jakarta.inject.Singleton;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Joins the back end to the caller's Hibernate Reactive transaction, or to its JTA transaction. If
 * the caller has both, an event loop takes the first and any other thread the second, since that is
 * where each does its work.
 */
@Singleton
@Startup
@Alternative
@Priority(1)
public class ReactiveTransactions implements TransactionLocator {
  private final TransactionLocator jta;
  private final Provider<OpenTransactions> open;

  /** The transaction that the running task was captured in. */
  @SuppressWarnings("ThreadLocalUsage") // There is one instance.
  private final ThreadLocal<@Nullable ReactiveTransaction> captured = new ThreadLocal<>();

  ReactiveTransactions(
      @Identifier(JtaTransactions.ID) Instance<TransactionLocator> jta,
      Provider<OpenTransactions> open)
      throws ClassNotFoundException {
    this.jta = jta.isResolvable() ? jta.get() : () -> null;
    this.open = open;
    if (!ReactiveConnection.class.isAssignableFrom(
        Class.forName(ReactiveConnection.IMPLEMENTATION))) {
      throw new WarrenException(
          "Sends cannot follow Hibernate Reactive's transactions, since the application runs with"
              + " another Hibernate Reactive than it was built with. Build it again");
    }
  }

  @Override
  public @Nullable JoinedTransaction current() {
    ReactiveTransaction reactive = reactive();
    return reactive == null ? jta.current() : reactive.join(open.get());
  }

  @Override
  public @Nullable Executor capture() {
    ReactiveTransaction reactive = reactive();
    return reactive == null ? jta.capture() : task -> runIn(reactive, task);
  }

  /** Null if the caller has none, or if its JTA transaction comes first. */
  private @Nullable ReactiveTransaction reactive() {
    ReactiveTransaction own = ReactiveTransaction.innermost();
    if (own != null && Context.isOnEventLoopThread()) {
      return own;
    }
    ReactiveTransaction reactive = own == null ? captured.get() : own;
    return reactive == null || jta.isPresent() ? null : reactive;
  }

  private void runIn(ReactiveTransaction transaction, Runnable task) {
    ReactiveTransaction before = captured.get();
    captured.set(transaction);
    try {
      task.run();
    } finally {
      captured.set(before);
    }
  }
}
