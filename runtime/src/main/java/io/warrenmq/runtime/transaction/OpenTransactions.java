package io.warrenmq.runtime.transaction;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Backend;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The transactions that have used Warren and not yet ended. A back end that closed under one would
 * deliver its sends as after a crash, so a stop ends them first.
 */
public final class OpenTransactions {
  private final Backend backend;
  private final Set<JoinedTransaction> open = ConcurrentHashMap.newKeySet();
  private volatile boolean closed;

  public OpenTransactions(Backend backend) {
    this.backend = backend;
  }

  JoinedTransaction begin() {
    JoinedTransaction joined = new JoinedTransaction(backend.join());
    open.add(joined);
    var unused = joined.committed().thenRun(() -> open.remove(joined));
    if (closed) {
      abort(joined);
    }
    return joined;
  }

  /** Rolls back those that have not begun to commit, and waits this long for the others. */
  public void close(Duration timeout) {
    closed = true;
    open.forEach(OpenTransactions::abort);
    CompletableFuture.allOf(
            open.stream().map(JoinedTransaction::committed).toArray(CompletableFuture[]::new))
        .completeOnTimeout(null, NANOSECONDS.convert(timeout), NANOSECONDS)
        .join();
  }

  private static void abort(JoinedTransaction joined) {
    joined.abort(new WarrenException("The application stopped before the commit"));
  }
}
