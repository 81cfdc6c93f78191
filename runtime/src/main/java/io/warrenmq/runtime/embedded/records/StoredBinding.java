package io.warrenmq.runtime.embedded.records;

import io.warrenmq.runtime.backend.model.Binding;
import io.warrenmq.runtime.backend.model.Destination;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.TreeMap;

/** A binding, whose {@code queue} may name another exchange instead. */
public record StoredBinding(Binding spec, Destination.Kind targetKind) {
  public static StoredBinding toQueue(Binding spec) {
    return new StoredBinding(spec, Destination.Kind.QUEUE);
  }

  public Destination source() {
    return Destination.exchange(spec.exchange());
  }

  public Destination target() {
    return new Destination(targetKind, spec.queue());
  }

  void write(RecordOutput out) {
    out.putText(spec.exchange()).putText(spec.queue()).putText(spec.key());
    out.putCount(spec.headers().size());
    new TreeMap<>(spec.headers()).forEach((name, value) -> out.putText(name).putText(value));
    out.putFlag(spec.matchAny()).putByte(Codes.KINDS.indexOf(targetKind));
  }

  static StoredBinding read(ByteBuffer in) {
    String exchange = RecordInput.text(in);
    String target = RecordInput.text(in);
    String key = RecordInput.text(in);
    Map<String, String> headers = new TreeMap<>();
    for (int left = RecordInput.length(in); left > 0; left--) {
      headers.put(RecordInput.text(in), RecordInput.text(in));
    }
    return new StoredBinding(
        new Binding(exchange, target, key, headers, RecordInput.flag(in)),
        RecordInput.choice(Codes.KINDS, in.get()));
  }
}
