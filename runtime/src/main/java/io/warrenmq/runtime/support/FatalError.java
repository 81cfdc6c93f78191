package io.warrenmq.runtime.support;

import io.warrenmq.WarrenException;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * The first error in Warren's own code above the back end that nothing could repair. After such an
 * error a channel or a caller may wait for ever, so liveness fails and new sends are refused.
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

  public void throwIfRecorded() {
    String reason = reason();
    if (reason != null) {
      throw new WarrenException(reason, cause);
    }
  }

  private void logOnce(Throwable error) {
    if (!logged) {
      logged = true;
      LOG.error(ADVICE + error, error);
    }
  }
}
