package io.warrenmq;

/**
 * A waiting message has the key, and the send asked for {@link OnDuplicate#FAIL}. If that message
 * is of an open transaction which then rolls back, the refused one is delivered in its place.
 */
public class DuplicateKeyException extends WarrenException {
  private static final long serialVersionUID = 1L;

  public DuplicateKeyException(String message) {
    super(message);
  }
}
