package io.warrenmq.runtime.transaction;

import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of the transaction around one call of a {@code @Transactional} handler. The call does
 * not show it: a handler whose transaction is marked for rollback can still return normally.
 */
public final class HandlerTransaction {
  private static final ThreadLocal<@Nullable HandlerTransaction> CALLING = new ThreadLocal<>();

  private volatile CompletableFuture<Boolean> committed = CompletableFuture.completedFuture(true);

  /** Runs the call, and watches the handler's own transaction. */
  public @Nullable Object watch(Supplier<@Nullable Object> call) {
    CALLING.set(this);
    try {
      return call.get();
    } finally {
      CALLING.remove();
    }
  }

  /** Completes with true after a commit, and at once if no transaction has begun. */
  public CompletableFuture<Boolean> committed() {
    return committed;
  }

  /** The call on this thread, unless there is none or its transaction is open already. */
  static @Nullable HandlerTransaction unwatched() {
    HandlerTransaction call = CALLING.get();
    return call != null && call.committed.isDone() ? call : null;
  }

  /** An interceptor that retries the handler begins several, and the last one decides. */
  void began(CompletableFuture<Boolean> outcome) {
    committed = outcome;
  }
}
