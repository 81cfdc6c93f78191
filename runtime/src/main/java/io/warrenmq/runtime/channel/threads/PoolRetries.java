package io.warrenmq.runtime.channel.threads;

import io.warrenmq.runtime.support.FatalError;
import io.warrenmq.runtime.support.RateLimitedLog;
import io.warrenmq.runtime.support.Timers;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;
import org.jboss.logging.Logger;

/** Offers a task to a worker pool until the pool takes it. A pool is full only for a while. */
public final class PoolRetries {
  private static final long RETRY_MILLIS = 20;

  /** One try at giving a task to a pool. */
  public interface Submission {
    /** Throws or calls {@code onRejection} if the task will not run. */
    void submit(Consumer<Throwable> onRejection);
  }

  private final RateLimitedLog rejections = new RateLimitedLog(Logger.Level.WARN);
  private final Timers.Timer retry;
  private final FatalError fatal;

  // Guarded by this.
  private final Queue<Submission> rejected = new ArrayDeque<>();
  private boolean logged;

  public PoolRetries(Timers timers, FatalError fatal) {
    this.retry = timers.create(this::retryAll);
    this.fatal = fatal;
  }

  public void submit(Submission submission) {
    try {
      submission.submit(failure -> keep(submission, failure));
    } catch (Throwable failure) {
      keep(submission, failure);
    }
  }

  private synchronized void keep(Submission submission, Throwable failure) {
    try {
      rejected.add(submission);
    } catch (OutOfMemoryError error) {
      fatal.record(error);
    }
    retry.start(RETRY_MILLIS);
    if (!logged) {
      logged = true;
      rejections.log(null, () -> "A worker pool refused a handler, which waits: " + failure);
    }
  }

  private synchronized void retryAll() {
    for (int left = rejected.size(); left > 0; left--) {
      submit(rejected.remove());
    }
    logged = !rejected.isEmpty();
  }
}
