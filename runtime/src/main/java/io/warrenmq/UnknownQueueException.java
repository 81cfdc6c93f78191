package io.warrenmq;

/** There is no queue of that name. */
public class UnknownQueueException extends WarrenException {
  private static final long serialVersionUID = 1L;

  public UnknownQueueException(String message) {
    super(message);
  }
}
