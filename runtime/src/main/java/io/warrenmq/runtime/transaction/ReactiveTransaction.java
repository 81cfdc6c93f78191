package io.warrenmq.runtime.transaction;

import io.smallrye.common.vertx.VertxContext;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.sqlclient.DatabaseException;
import io.vertx.sqlclient.TransactionRollbackException;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.transaction.JoinedTransaction.End;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One transaction of Hibernate Reactive. Sends find it on the Vert.x context that its work runs on.
 * Any thread may call it, and none is blocked.
 */
public final class ReactiveTransaction {
  /** The key of an immutable list, since a nested context starts with its parent's values. */
  private static final Object BEGUN_ON_CONTEXT = new Object();

  private enum State {
    OPEN,
    /** From the moment that the database is asked to commit, whatever it answers. */
    COMMIT_SENT,
    ROLLED_BACK
  }

  // Guarded by this.
  private State state = State.OPEN;
  private @Nullable JoinedTransaction joined;

  private volatile Executor onContext = Runnable::run;

  ReactiveTransaction() {}

  /** Of the open transactions on the caller's context, the one that began last. */
  static @Nullable ReactiveTransaction innermost() {
    Context context = Vertx.currentContext();
    if (context == null || !VertxContext.isDuplicatedContext(context)) {
      return null;
    }
    for (ReactiveTransaction transaction : begunOn(context)) {
      if (transaction.isOpen()) {
        return transaction;
      }
    }
    return null;
  }

  /** The latest first. */
  private static List<ReactiveTransaction> begunOn(Context context) {
    List<ReactiveTransaction> begun = context.getLocal(BEGUN_ON_CONTEXT);
    return begun == null ? List.of() : begun;
  }

  synchronized boolean isOpen() {
    return state == State.OPEN;
  }

  /**
   * Warren's part, made on first use. Null once the commit is sent.
   *
   * @throws WarrenException if the transaction was rolled back
   */
  synchronized @Nullable JoinedTransaction join(OpenTransactions open) {
    if (state == State.ROLLED_BACK) {
      throw new WarrenException(
          "The transaction that this Uni was made in is rolled back, so nothing can be sent in it."
              + " To send whatever its outcome, make the Uni outside it");
    }
    if (state == State.COMMIT_SENT) {
      return null;
    }
    if (joined == null) {
      joined = open.begin();
    }
    return joined;
  }

  CompletionStage<Void> begin(Supplier<CompletionStage<Void>> begin) {
    return call(begin)
        .whenComplete(
            (begun, failure) -> {
              if (failure == null) {
                attachToCurrentContext();
              } else {
                rollBackIfOpen();
              }
            });
  }

  private void attachToCurrentContext() {
    Context context = Vertx.currentContext();
    if (context == null) {
      return;
    }
    onContext = task -> context.runOnContext(ignored -> task.run());
    // Unrelated work shares a root context, and a rollback must not remove that work's sends.
    if (VertxContext.isDuplicatedContext(context)) {
      Stream<ReactiveTransaction> outer =
          begunOn(context).stream().filter(ReactiveTransaction::isOpen);
      context.putLocal(BEGUN_ON_CONTEXT, Stream.concat(Stream.of(this), outer).toList());
    }
  }

  /** Commits once every send is stored, or rolls back and fails if one was not. */
  CompletionStage<Void> commit(
      Supplier<CompletionStage<Void>> commit, Supplier<CompletionStage<Void>> rollback) {
    JoinedTransaction sends;
    try {
      synchronized (this) {
        if (state == State.ROLLED_BACK) {
          throw new WarrenException("The transaction was rolled back before its commit");
        }
        sends = joined;
        if (sends != null) {
          CompletableFuture<Void> stored = sends.whenNoSendIsOpen();
          if (!stored.isDone()) {
            // Asks again, since the end of one send can start another.
            return stored.thenComposeAsync(done -> commit(commit, rollback), onContext);
          }
          sends.markPrepared();
        }
        state = State.COMMIT_SENT;
      }
    } catch (WarrenException refusal) {
      rollBackIfOpen();
      return call(rollback)
          .handle(
              (done, failure) -> {
                if (failure != null) {
                  refusal.addSuppressed(failure);
                }
                throw refusal;
              });
    }
    return sends == null ? commit.get() : commitAndEnd(commit, sends);
  }

  private static CompletionStage<Void> commitAndEnd(
      Supplier<CompletionStage<Void>> commit, JoinedTransaction sends) {
    return call(commit).whenComplete((done, failure) -> sends.end(outcome(failure)));
  }

  /** Turns what the step throws into its failure. */
  private static CompletionStage<Void> call(Supplier<CompletionStage<Void>> step) {
    return CompletableFuture.completedFuture(step).thenCompose(Supplier::get);
  }

  private static End outcome(@Nullable Throwable failure) {
    if (failure == null) {
      return End.COMMITTED;
    }
    Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
    // After a failed statement, the Vert.x client answers a commit with a rollback.
    boolean refused =
        cause instanceof TransactionRollbackException
            || (cause instanceof DatabaseException database
                && CommitFailures.isRefusal(database.getSqlState()))
            || CommitFailures.isRefusal(failure);
    return refused ? End.ROLLED_BACK : End.IN_DOUBT;
  }

  /** A cancellation can ask for a rollback after the commit is sent, whose answer then decides. */
  void rollBackIfOpen() {
    JoinedTransaction sends;
    synchronized (this) {
      if (state != State.OPEN) {
        return;
      }
      state = State.ROLLED_BACK;
      sends = joined;
    }
    if (sends != null) {
      sends.end(End.ROLLED_BACK);
    }
  }
}
