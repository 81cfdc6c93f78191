package io.warrenmq;

/** The queue is at its {@code max-length}. */
public class QueueFullException extends WarrenException {
  private static final long serialVersionUID = 1L;

  public QueueFullException(String message) {
    super(message);
  }
}
