package io.warrenmq;

/** A delay or a delivery time lies more than 10 years ahead. */
public class DelayTooLongException extends InvalidValueException {
  private static final long serialVersionUID = 1L;

  public DelayTooLongException(String message) {
    super(message);
  }
}
