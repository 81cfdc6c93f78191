package io.warrenmq;

/** What a cancel or a reschedule found. */
public enum KeyOutcome {
  DONE,
  /** A handler has a message with the key. After a cancel, that message is not retried. */
  IN_FLIGHT,
  NOT_FOUND
}
