package io.warrenmq.runtime.broker.records;

import io.warrenmq.runtime.backend.Binding;
import io.warrenmq.runtime.backend.Destination;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.TreeMap;

/** A binding, whose {@code queue} may name another exchange instead. */
public record Link(Binding binding, Destination.Kind targetKind) {
  public static Link toQueue(Binding binding) {
    return new Link(binding, Destination.Kind.QUEUE);
  }

  public static Link toExchange(Binding binding) {
    return new Link(binding, Destination.Kind.EXCHANGE);
  }

  public Destination source() {
    return Destination.exchange(binding.exchange());
  }

  public Destination target() {
    return new Destination(targetKind, binding.queue());
  }

  void write(Output out) {
    out.putText(binding.exchange()).putText(binding.queue()).putText(binding.key());
    out.putCount(binding.headers().size());
    new TreeMap<>(binding.headers()).forEach((name, value) -> out.putText(name).putText(value));
    out.putFlag(binding.matchAny()).putByte(Codes.KINDS.indexOf(targetKind));
  }

  static Link read(ByteBuffer in) {
    String exchange = Input.text(in);
    String target = Input.text(in);
    String key = Input.text(in);
    Map<String, String> headers = new TreeMap<>();
    for (int left = Input.length(in); left > 0; left--) {
      headers.put(Input.text(in), Input.text(in));
    }
    return new Link(
        new Binding(exchange, target, key, headers, Input.flag(in)),
        Input.choice(Codes.KINDS, in.get()));
  }
}
