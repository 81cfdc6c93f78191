package io.warrenmq;

/** A waiting message has the key, and the send asked for {@link OnDuplicate#FAIL}. */
public class DuplicateKeyException extends WarrenException {
  private static final long serialVersionUID = 1L;

  public DuplicateKeyException(String message) {
    super(message);
  }
}
