package io.warrenmq.runtime.broker.records;

import io.warrenmq.OutgoingMetadata;
import io.warrenmq.runtime.backend.MessageId;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * What the index keeps of a message beside its entries' state.
 *
 * @param key with the message's id, which a send that is kept out by this key answers with
 */
public record Labels(@Nullable Key key, @Nullable String group) {
  public static final Labels NONE = new Labels(null, null);

  /** A message's key, and that message. */
  public record Key(String text, MessageId messageId) {}

  public static Labels of(MessageId id, OutgoingMetadata metadata) {
    String key = metadata.getKey().orElse(null);
    String group = metadata.getGroup().orElse(null);
    return key == null && group == null
        ? NONE
        : new Labels(key == null ? null : new Key(key, id), group);
  }

  /** Neither a key nor a group is ever empty, so an empty text stands for none. */
  void write(Output out) {
    out.putText(key == null ? "" : key.text());
    if (key != null) {
      out.putLong(key.messageId().sentAtMicros()).putCount(key.messageId().counter());
    }
    out.putText(group == null ? "" : group);
  }

  static Labels read(ByteBuffer in) {
    String text = Input.text(in);
    Key key = text.isEmpty() ? null : new Key(text, new MessageId(in.getLong(), Input.count(in)));
    String group = Input.text(in);
    return new Labels(key, group.isEmpty() ? null : group);
  }
}
