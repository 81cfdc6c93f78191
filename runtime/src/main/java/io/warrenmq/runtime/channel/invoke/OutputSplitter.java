package io.warrenmq.runtime.channel.invoke;

import io.smallrye.mutiny.Multi;
import io.smallrye.reactive.messaging.GenericPayload;
import io.smallrye.reactive.messaging.Targeted;
import io.smallrye.reactive.messaging.TargetedMessages;
import io.warrenmq.WarrenException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.eclipse.microprofile.reactive.messaging.Message;

/**
 * Shares a method's outputs among its outgoing channels. Each channel gets a message of its own, so
 * the output is acked only when every channel has taken it.
 */
public final class OutputSplitter {
  private OutputSplitter() {}

  /** The stream of each channel. Nothing flows until all are subscribed to. */
  public static Map<String, Multi<Message<?>>> split(
      Multi<Message<?>> outputs, List<String> channels, boolean targeted) {
    if (channels.size() == 1 && !targeted) {
      return Map.of(channels.get(0), outputs);
    }
    Multi<Map<String, Message<?>>> shared =
        outputs.map(output -> parts(output, channels)).broadcast().toAtLeast(channels.size());
    Map<String, Multi<Message<?>>> streams = new LinkedHashMap<>();
    for (String channel : channels) {
      streams.put(
          channel,
          shared
              .filter(parts -> parts.containsKey(channel))
              .map(parts -> Objects.requireNonNull(parts.get(channel))));
    }
    return streams;
  }

  private static Map<String, Message<?>> parts(Message<?> output, List<String> channels) {
    Map<String, Message<?>> parts = new HashMap<>();
    if (output instanceof TargetedMessages targeted) {
      parts.putAll(targeted.getPayload());
    } else if (output.getPayload() instanceof Targeted targeted) {
      targeted.forEach(entry -> parts.put(entry.getKey(), part(output, entry.getValue())));
    } else {
      channels.forEach(channel -> parts.put(channel, part(output, output.getPayload())));
    }
    JointAck joint = new JointAck(output);
    parts.replaceAll((channel, part) -> joint.join(part));
    joint.seal();
    if (channels.containsAll(parts.keySet())) {
      return parts;
    }
    WarrenException stray =
        new WarrenException(
            "An output is aimed at %s, but its method is @Outgoing only to %s"
                .formatted(parts.keySet(), channels));
    parts.values().forEach(part -> part.nack(stray));
    return Map.of();
  }

  private static Message<?> part(Message<?> output, Object payload) {
    Message<?> part = Message.of(payload, output.getMetadata());
    return payload instanceof GenericPayload<?> generic ? generic.toMessage(part) : part;
  }
}
