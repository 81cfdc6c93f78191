package io.warrenmq.runtime.framework.smallrye;

import io.smallrye.mutiny.Multi;
import io.smallrye.reactive.messaging.GenericPayload;
import io.smallrye.reactive.messaging.providers.extension.ChannelProducer;
import io.warrenmq.runtime.channel.ChannelRuntime;
import io.warrenmq.runtime.channel.consume.ConsumerSpec;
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
  @Inject ChannelEndpoints ends;

  private record Shared(String channel, Type item) {}

  private final Map<Shared, Multi<?>> shared = new ConcurrentHashMap<>();

  /** Whose channel it is shows only at subscription, since injection can precede the wiring. */
  Multi<?> of(InjectionPoint point, Multi<?> smallRyes) {
    String channel = ChannelProducer.getChannelName(point);
    Type item = HandlerSignature.argument(point.getType(), 0);
    return Multi.createFrom()
        .deferred(
            () -> {
              ChannelPlan plan = channels.plan();
              IncomingSpec intake = plan == null ? null : plan.intakes().get(channel);
              return intake == null ? smallRyes : stream(channel, intake, item);
            });
  }

  private Multi<?> stream(String channel, IncomingSpec intake, Type item) {
    if (!intake.enabled()) {
      return Multi.createFrom().nothing();
    }
    Type payloadType = HandlerSignature.payloadOf(item);
    Function<Message<?>, ?> unwrap =
        HandlerSignature.is(GenericPayload.class, item)
            ? GenericPayload::from
            : Message::getPayload;
    if (HandlerSignature.is(Message.class, item)) {
      return messages(channel, intake, payloadType);
    }
    if (intake.perReader()) {
      return acked(messages(channel, intake, payloadType)).map(unwrap);
    }
    // As in SmallRye, every subscriber to a stream of payloads sees each one.
    return shared.computeIfAbsent(
        new Shared(channel, item),
        absent ->
            acked(messages(channel, intake, payloadType))
                .map(unwrap)
                .broadcast()
                .toAllSubscribers());
  }

  private static Multi<Message<?>> acked(Multi<Message<?>> messages) {
    return messages.invoke(message -> message.ack());
  }

  private Multi<Message<?>> messages(String channel, IncomingSpec intake, Type payloadType) {
    ChannelRuntime connector = channels.connector();
    String queue = intake.perReader() ? IncomingSpec.temporaryName(channel) : intake.queue();
    ConsumerSpec reader =
        new ConsumerSpec(
            "an injected stream",
            queue,
            intake.prefetch(),
            payloadType,
            intake.pause(),
            ConsumerSpec.Kind.INJECTED_STREAM);
    QueuePublisher source =
        intake.perReader()
            ? connector.temporarySource(reader, intake.bindings(queue))
            : connector.source(reader);
    return QueuePublisher.claiming(ends.messages(channel, source));
  }
}
