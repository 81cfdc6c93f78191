package io.warrenmq;

/** No binding of the exchange matches the message. */
public class UnroutableException extends WarrenException {
  private static final long serialVersionUID = 1L;

  public UnroutableException(String message) {
    super(message);
  }
}
