package io.warrenmq.runtime.listener.resp;

/** Malformed or oversized input, which closes the connection. */
final class ProtocolError extends Exception {
  private static final long serialVersionUID = 1L;

  ProtocolError(String message) {
    super(message);
  }
}
