package io.warrenmq.runtime.backend.model;

import io.warrenmq.runtime.support.Micros;
import java.time.Instant;

/** A message's public id. It is formatted only on demand. */
public record MessageId(long sentAtMicros, long counter) {
  public Instant sentAt() {
    return Micros.toInstant(sentAtMicros);
  }

  @Override
  public String toString() {
    return sentAtMicros + "_" + counter;
  }
}
