package io.warrenmq.runtime.backend;

import io.warrenmq.runtime.backend.model.Envelope;

/** Sends to one destination, in order. */
public interface Sender {
  /** Copies the envelope before it returns. Never throws: every refusal goes to {@code confirm}. */
  void send(Envelope envelope, Confirm confirm);
}
