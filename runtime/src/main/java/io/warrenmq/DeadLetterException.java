package io.warrenmq;

import org.jspecify.annotations.Nullable;

/** Thrown by a handler to move its message to the dead-letter queue with no further attempt. */
public class DeadLetterException extends WarrenException {
  private static final long serialVersionUID = 1L;

  public DeadLetterException(String why) {
    super(why);
  }

  public DeadLetterException(String why, @Nullable Throwable cause) {
    super(why, cause);
  }
}
