package io.warrenmq.runtime.embedded.records;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a listener stores with a message, beyond its envelope.
 *
 * @param properties opaque; they come back as they were given
 * @param priority up to 255, in place of the envelope's
 * @param ttl zero or more, in place of the envelope's
 * @param moreKeys routing keys that count beside the envelope's
 */
@SuppressWarnings("ArrayRecordComponent") // Opaque, and never changed.
public record AmqpProperties(
    byte[] properties, int priority, @Nullable Duration ttl, List<String> moreKeys) {
  public AmqpProperties(byte[] properties, int priority, @Nullable Duration ttl) {
    this(properties, priority, ttl, List.of());
  }

  AmqpProperties withMoreKeys(List<String> keys) {
    return new AmqpProperties(properties, priority, ttl, keys);
  }

  /** {@link EnvelopeCodec} stores the further keys, beside the envelope's. */
  void write(RecordOutput out) {
    out.putBytes(properties).putCount(priority).putOptional(ttl, RecordOutput::putDuration);
  }

  static AmqpProperties read(ByteBuffer in) {
    return new AmqpProperties(
        RecordInput.bytes(in),
        (int) RecordInput.count(in),
        RecordInput.optional(in, RecordInput::duration));
  }
}
