package io.warrenmq;

/** Where a message of a queue stands. */
public enum MessageState {
  /** Due, and waiting for a consumer. */
  READY,
  /** Waiting for its due time, or for its next attempt. */
  DELAYED,
  /** With a handler. */
  IN_FLIGHT,
  /** In the queue's dead-letter queue. */
  DEAD
}
