package io.warrenmq;

/** The message is over {@code quarkus.warren.max-message-size}. */
public class MessageTooLargeException extends WarrenException {
  private static final long serialVersionUID = 1L;

  public MessageTooLargeException(String message) {
    super(message);
  }
}
