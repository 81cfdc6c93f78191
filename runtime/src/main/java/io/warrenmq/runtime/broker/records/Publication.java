package io.warrenmq.runtime.broker.records;

import java.nio.ByteBuffer;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What a listener stores with a message, beyond its envelope.
 *
 * @param properties opaque; they come back as they were given
 * @param priority up to 255, in place of the envelope's
 * @param ttl zero or more, in place of the envelope's
 */
@SuppressWarnings("ArrayRecordComponent") // Opaque, and never changed.
public record Publication(byte[] properties, int priority, @Nullable Duration ttl) {
  void write(Output out) {
    out.putBytes(properties).putCount(priority).putOptional(ttl, Output::putDuration);
  }

  static Publication read(ByteBuffer in) {
    return new Publication(
        Input.bytes(in), (int) Input.count(in), Input.optional(in, Input::duration));
  }
}
