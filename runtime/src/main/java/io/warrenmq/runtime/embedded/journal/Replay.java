package io.warrenmq.runtime.embedded.journal;

import java.nio.ByteBuffer;

/** Receives every record at start-up, in order. */
public interface Replay {
  /** The payload is valid during the call only. */
  void record(long position, ByteBuffer payload);

  /** Describes damage that a salvage skips. Called before the log records it as reported. */
  void salvaged(String damage);
}
