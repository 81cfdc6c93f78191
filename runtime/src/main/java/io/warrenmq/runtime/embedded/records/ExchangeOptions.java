package io.warrenmq.runtime.embedded.records;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The options of an exchange that a listener's client declared. Such an exchange takes a delayed
 * message whether or not a binding matches it yet.
 *
 * @param autoDelete whether it is deleted with its last binding
 * @param alternate the exchange that gets what no binding matches
 * @param declaration whatever the listener needs in order to compare a later declaration
 */
@SuppressWarnings("ArrayRecordComponent") // Opaque, and never changed.
public record ExchangeOptions(
    boolean durable, boolean autoDelete, @Nullable String alternate, byte[] declaration) {
  void write(RecordOutput out) {
    out.putFlag(autoDelete).putOptional(alternate, RecordOutput::putText).putBytes(declaration);
  }

  static ExchangeOptions read(ByteBuffer in) {
    return new ExchangeOptions(
        true,
        RecordInput.flag(in),
        RecordInput.optional(in, RecordInput::text),
        RecordInput.bytes(in));
  }
}
