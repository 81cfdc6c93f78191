package io.warrenmq;

/** The broker is at a limit of memory or disk. Sends work again once there is room. */
public class BrokerFullException extends WarrenException {
  private static final long serialVersionUID = 1L;

  public BrokerFullException(String message) {
    super(message);
  }
}
