package io.warrenmq.runtime.embedded.records;

import io.warrenmq.runtime.backend.model.Binding;
import io.warrenmq.runtime.backend.model.Destination;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.TreeMap;

/** A binding, whose {@code queue} may name another exchange instead. */
public record StoredBinding(Binding binding, Destination.Kind targetKind) {
  public static StoredBinding toQueue(Binding binding) {
    return new StoredBinding(binding, Destination.Kind.QUEUE);
  }

  public static StoredBinding toExchange(Binding binding) {
    return new StoredBinding(binding, Destination.Kind.EXCHANGE);
  }

  public Destination source() {
    return Destination.exchange(binding.exchange());
  }

  public Destination target() {
    return new Destination(targetKind, binding.queue());
  }

  void write(RecordOutput out) {
    out.putText(binding.exchange()).putText(binding.queue()).putText(binding.key());
    out.putCount(binding.headers().size());
    new TreeMap<>(binding.headers()).forEach((name, value) -> out.putText(name).putText(value));
    out.putFlag(binding.matchAny()).putByte(Codes.KINDS.indexOf(targetKind));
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
