package io.warrenmq.runtime.backend;

import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.model.MessageId;

/**
 * Gets the result of one send, exactly once. A refusal may come on the caller's own thread. A call
 * that throws {@link OutOfMemoryError} does not count, and a refusal may follow it.
 */
public interface Confirm {
  /** The message is synced to disk. */
  void stored(MessageId id);

  void refused(WarrenException reason);
}
