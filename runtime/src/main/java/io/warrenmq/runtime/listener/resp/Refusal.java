package io.warrenmq.runtime.listener.resp;

import io.warrenmq.WarrenException;

/** An invalid command. The client gets an error, and the connection stays open. */
final class Refusal extends WarrenException {
  private static final long serialVersionUID = 1L;

  Refusal(String message) {
    super(message);
  }
}
