package io.warrenmq.runtime.wiring;

import io.smallrye.mutiny.Multi;
import io.smallrye.reactive.messaging.GenericPayload;
import io.smallrye.reactive.messaging.providers.extension.ChannelProducer;
import io.warrenmq.runtime.connector.Connector;
import io.warrenmq.runtime.connector.Reader;
import io.warrenmq.runtime.connector.Source;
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
  @Inject Channels channels;
  @Inject Ends ends;

  private record Shared(String channel, Type item) {}

  private final Map<Shared, Multi<?>> shared = new ConcurrentHashMap<>();

  /** Whose channel it is shows only at subscription, since injection can precede the wiring. */
  Multi<?> of(InjectionPoint point, Multi<?> smallRyes) {
    String channel = ChannelProducer.getChannelName(point);
    Type item = Signature.argument(point.getType(), 0);
    return Multi.createFrom()
        .deferred(
            () -> {
              Plan plan = channels.plan();
              Intake intake = plan == null ? null : plan.intakes().get(channel);
              return intake == null ? smallRyes : stream(channel, intake, item);
            });
  }

  private Multi<?> stream(String channel, Intake intake, Type item) {
    if (!intake.enabled()) {
      return Multi.createFrom().nothing();
    }
    Type payloadType = Signature.payloadOf(item);
    Function<Message<?>, ?> unwrap =
        Signature.is(GenericPayload.class, item) ? GenericPayload::from : Message::getPayload;
    if (Signature.is(Message.class, item)) {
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

  private Multi<Message<?>> messages(String channel, Intake intake, Type payloadType) {
    Connector connector = channels.connector();
    String queue = intake.perReader() ? Intake.temporaryName(channel) : intake.queue();
    Reader reader =
        new Reader(
            "an injected stream",
            queue,
            intake.prefetch(),
            payloadType,
            intake.pause(),
            Reader.Kind.INJECTED_STREAM);
    Source source =
        intake.perReader()
            ? connector.temporarySource(reader, intake.bindings(queue))
            : connector.source(reader);
    return Source.claiming(ends.messages(channel, source));
  }
}
