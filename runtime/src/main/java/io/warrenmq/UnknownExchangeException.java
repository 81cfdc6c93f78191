package io.warrenmq;

/** There is no exchange of that name. */
public class UnknownExchangeException extends WarrenException {
  private static final long serialVersionUID = 1L;

  public UnknownExchangeException(String message) {
    super(message);
  }
}
