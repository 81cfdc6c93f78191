package io.warrenmq.runtime.embedded.records;

import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.backend.model.MessageId;
import java.nio.ByteBuffer;

/**
 * A stored message, which any number of entries may share. It takes effect only through the {@link
 * Change.Put} that follows it.
 *
 * <pre>
 * | 1 | sentAt | counter | history | envelope |
 * </pre>
 *
 * @param encoded the envelope; duplicate it before reading
 */
public record Body(MessageId id, History history, ByteBuffer encoded) {
  private static final byte TYPE = 1;

  public static boolean isBody(ByteBuffer payload) {
    return payload.get(payload.position()) == TYPE;
  }

  /** Takes over the buffer, and moves its position. */
  public static Body read(ByteBuffer payload) {
    ByteBuffer in = payload.position(payload.position() + 1);
    return new Body(new MessageId(in.getLong(), RecordInput.count(in)), History.read(in), in);
  }

  /** Writes all but the envelope, which the caller appends without copying it. */
  public void writeHead(RecordOutput out) {
    history.write(out.putByte(TYPE).putLong(id.sentAtMicros()).putCount(id.counter()));
  }

  public Body with(History newHistory) {
    return new Body(id, newHistory, encoded);
  }

  public Envelope envelope() {
    return contents().envelope();
  }

  public Contents contents() {
    return EnvelopeCodec.decode(encoded.duplicate(), history.route(), true);
  }

  /** The contents with no body. */
  public Contents withoutBody() {
    return EnvelopeCodec.decode(encoded.duplicate(), history.route(), false);
  }

  public IndexedFields indexedFields() {
    return IndexedFields.of(id, withoutBody().envelope().metadata());
  }
}
