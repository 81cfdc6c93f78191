package io.warrenmq.runtime.framework.smallrye;

import io.smallrye.mutiny.Multi;
import io.smallrye.reactive.messaging.GenericPayload;
import io.smallrye.reactive.messaging.providers.extension.ChannelProducer;
import io.warrenmq.runtime.channel.consume.ConsumerSpec;
import io.warrenmq.runtime.channel.consume.IncomingChannels;
import io.warrenmq.runtime.channel.consume.QueuePublisher;
import io.warrenmq.runtime.channel.plan.ChannelPlan;
import io.warrenmq.runtime.channel.plan.HandlerSignature;
import io.warrenmq.runtime.channel.plan.IncomingSpec;
import jakarta.enterprise.inject.spi.InjectionPoint;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.lang.reflect.Type;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.eclipse.microprofile.reactive.messaging.Message;

/** The streams that are injected with {@code @Channel}. */
@Singleton
public class InjectedStreams {
  @Inject ChannelLifecycle channels;
  @Inject ChannelEndpoints endpoints;

  private record Shared(String channel, Type item) {}

  private final Map<Shared, Multi<?>> shared = new ConcurrentHashMap<>();

  /**
   * Picks Warren's stream or SmallRye's at subscription, since injection can precede the wiring.
   */
  Multi<?> of(InjectionPoint point, Multi<?> smallRyes) {
    String channel = ChannelProducer.getChannelName(point);
    Type item = HandlerSignature.argument(point.getType(), 0);
    return Multi.createFrom()
        .deferred(
            () -> {
              ChannelPlan plan = channels.plan();
              IncomingSpec incomingSpec = plan == null ? null : plan.incoming().get(channel);
              return incomingSpec == null ? smallRyes : stream(channel, incomingSpec, item);
            });
  }

  private Multi<?> stream(String channel, IncomingSpec incomingSpec, Type item) {
    if (!incomingSpec.enabled()) {
      return Multi.createFrom().nothing();
    }
    Type payloadType = HandlerSignature.payloadOf(item);
    Function<Message<?>, ?> unwrap =
        HandlerSignature.is(GenericPayload.class, item)
            ? GenericPayload::from
            : Message::getPayload;
    if (HandlerSignature.is(Message.class, item)) {
      return messages(channel, incomingSpec, payloadType);
    }
    if (incomingSpec.perReader()) {
      return acked(messages(channel, incomingSpec, payloadType)).map(unwrap);
    }
    // As in SmallRye, every subscriber to a stream of payloads sees each one.
    return shared.computeIfAbsent(
        new Shared(channel, item),
        absent ->
            acked(messages(channel, incomingSpec, payloadType))
                .map(unwrap)
                .broadcast()
                .toAllSubscribers());
  }

  private static Multi<Message<?>> acked(Multi<Message<?>> messages) {
    return messages.invoke(message -> message.ack());
  }

  private Multi<Message<?>> messages(String channel, IncomingSpec incomingSpec, Type payloadType) {
    IncomingChannels incoming = channels.runtime().incoming;
    String queue =
        incomingSpec.perReader() ? IncomingSpec.temporaryName(channel) : incomingSpec.queue();
    ConsumerSpec reader =
        new ConsumerSpec(
            "an injected stream",
            queue,
            incomingSpec.prefetch(),
            payloadType,
            endpoints.pause(channel),
            ConsumerSpec.Kind.INJECTED_STREAM);
    QueuePublisher publisher =
        incomingSpec.perReader()
            ? incoming.temporaryPublisher(reader, incomingSpec.bindings(queue))
            : incoming.publisher(reader);
    return QueuePublisher.claiming(endpoints.messages(channel, publisher));
  }
}
