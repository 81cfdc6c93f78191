package io.warrenmq.runtime.listener.resp;

import io.warrenmq.WarrenException;

/** A command that cannot run as it was given. The connection goes on. */
final class Refusal extends WarrenException {
  private static final long serialVersionUID = 1L;

  Refusal(String message) {
    super(message);
  }
}
