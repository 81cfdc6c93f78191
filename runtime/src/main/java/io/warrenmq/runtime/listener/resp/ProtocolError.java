package io.warrenmq.runtime.listener.resp;

/** Input after which the next command cannot be found, or must not be. The connection ends. */
final class ProtocolError extends Exception {
  private static final long serialVersionUID = 1L;

  ProtocolError(String message) {
    super(message);
  }
}
