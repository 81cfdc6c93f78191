package io.warrenmq.runtime.transaction;

import io.warrenmq.WarrenException;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Finds the application's transaction on the calling thread. */
public interface TransactionLocator {
  /**
   * Warren's part of the caller's transaction, made on first use. Null if the caller has none.
   *
   * @throws WarrenException if the caller's transaction can no longer commit
   */
  @Nullable JoinedTransaction current();

  /**
   * Keeps the caller's transaction for a send that is started later, maybe on another thread. The
   * result runs a task at once: in its thread's own transaction, or else in the kept one. Null if
   * the caller has none.
   */
  default @Nullable Executor capture() {
    return null;
  }

  /** Whether the caller has a transaction, even one that can no longer commit. */
  default boolean isPresent() {
    return capture() != null;
  }
}
