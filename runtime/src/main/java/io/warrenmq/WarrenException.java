package io.warrenmq;

import org.jspecify.annotations.Nullable;

/** The parent of every exception that Warren throws, and of those that a handler throws at it. */
public class WarrenException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public WarrenException(String message) {
    super(message);
  }

  public WarrenException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
