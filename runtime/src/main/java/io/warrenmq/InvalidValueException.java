package io.warrenmq;

/** A name, key, priority, header or other value is not allowed. */
public class InvalidValueException extends WarrenException {
  private static final long serialVersionUID = 1L;

  public InvalidValueException(String message) {
    super(message);
  }
}
