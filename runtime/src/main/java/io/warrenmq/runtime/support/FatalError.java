package io.warrenmq.runtime.support;

import io.warrenmq.WarrenException;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * The first error in Warren's own code that nothing could repair. After such an error a channel or
 * a caller may wait for ever, so liveness fails and new sends are refused. The code above the back
 * end shares one, and the RabbitMQ back end has its own.
 */
public final class FatalError {
  private static final Logger LOG = Logger.getLogger("io.warrenmq");
  private static final String ADVICE = "Warren cannot go on, and the application needs a restart: ";

  private volatile @Nullable Throwable cause;
  private volatile boolean logged;

  /** Never throws, since the heap may still be full. */
  public void record(Throwable error) {
    if (cause == null) {
      cause = error;
    }
    try {
      logOnce(error);
    } catch (Throwable noMemory) {
      logged = false;
    }
  }

  /** Null while all is well. */
  public @Nullable String reason() {
    Throwable error = cause;
    if (error == null) {
      return null;
    }
    logOnce(error);
    return ADVICE + error;
  }

  public boolean isRecorded() {
    return cause != null;
  }

  /** What a call fails with, or null while all is well. */
  public @Nullable WarrenException refusal() {
    String reason = reason();
    return reason == null ? null : new WarrenException(reason, cause);
  }

  public void throwIfRecorded() {
    WarrenException refusal = refusal();
    if (refusal != null) {
      throw refusal;
    }
  }

  /** For a task that runs where a throw would go unseen, as in a stage of a future. */
  public void guard(Runnable task) {
    try {
      task.run();
    } catch (Throwable e) {
      record(e);
    }
  }

  private void logOnce(Throwable error) {
    if (!logged) {
      logged = true;
      LOG.error(ADVICE + error, error);
    }
  }
}
