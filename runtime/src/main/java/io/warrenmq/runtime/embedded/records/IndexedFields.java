package io.warrenmq.runtime.embedded.records;

import io.warrenmq.OutgoingMetadata;
import io.warrenmq.runtime.backend.model.MessageId;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * What the index keeps of a message beside its entries' state.
 *
 * @param key with the message's id, which is the answer to a duplicate send under {@code KEEP}
 */
public record IndexedFields(@Nullable Key key, @Nullable String group) {
  public static final IndexedFields NONE = new IndexedFields(null, null);

  /** A message's key and its id. */
  public record Key(String text, MessageId messageId) {}

  public static IndexedFields of(MessageId id, OutgoingMetadata metadata) {
    String key = metadata.getKey().orElse(null);
    String group = metadata.getGroup().orElse(null);
    return key == null && group == null
        ? NONE
        : new IndexedFields(key == null ? null : new Key(key, id), group);
  }

  /** Neither a key nor a group is ever empty, so an empty text stands for none. */
  void write(RecordOutput out) {
    out.putText(key == null ? "" : key.text());
    if (key != null) {
      out.putLong(key.messageId().sentAtMicros()).putCount(key.messageId().counter());
    }
    out.putText(group == null ? "" : group);
  }

  static IndexedFields read(ByteBuffer in) {
    String text = RecordInput.text(in);
    Key key =
        text.isEmpty() ? null : new Key(text, new MessageId(in.getLong(), RecordInput.count(in)));
    String group = RecordInput.text(in);
    return new IndexedFields(key, group.isEmpty() ? null : group);
  }
}
