package io.warrenmq.runtime.channel.consume;

import com.fasterxml.jackson.databind.type.TypeFactory;
import io.quarkus.arc.ClientProxy;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import io.smallrye.reactive.messaging.MessageConverter;
import io.vertx.core.Context;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.codec.PayloadCodec;
import io.warrenmq.runtime.telemetry.Tracing;
import java.io.IOException;
import java.lang.reflect.Type;
import java.util.List;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.jspecify.annotations.Nullable;

/** Turns deliveries into messages of the type that one method or stream declares. */
public final class MessageReader {
  private final Class<?> payloadClass;
  private final PayloadCodec.Decoder decoder;
  private final List<MessageConverter> converters;
  private final Tracing tracing;

  /** The converters are the application's own, by priority. */
  public MessageReader(
      Type payloadType, PayloadCodec codec, List<MessageConverter> converters, Tracing tracing) {
    this.payloadClass = TypeFactory.rawClass(payloadType);
    this.decoder = codec.decoder(payloadType);
    this.converters = payloadClass.equals(byte[].class) ? List.of() : converters;
    this.tracing = tracing;
  }

  /** Where there are converters, the payload stays as bytes until {@link #converting}. */
  IncomingMessage read(Attempt attempt, Delivery delivery, Context context) throws IOException {
    Envelope envelope = delivery.envelope();
    attempt.traceWith(tracing.begin(delivery, envelope));
    Object payload = converters.isEmpty() ? decoder.decode(envelope) : envelope.body();
    return new IncomingMessage(attempt, delivery, envelope, context, payload);
  }

  Multi<Message<?>> converting(Multi<Message<?>> messages) {
    return converters.isEmpty()
        ? messages
        : messages.onItem().transformToUniAndConcatenate(raw -> convert((IncomingMessage) raw));
  }

  private Uni<Message<?>> convert(IncomingMessage raw) {
    HookWatch hooks = raw.attempt().hooks();
    hooks.setAwaitsResult(true);
    return Uni.createFrom()
        .<Message<?>>deferred(() -> converted(raw))
        .onTermination()
        .invoke(() -> hooks.setAwaitsResult(false))
        .onFailure()
        .invoke(raw.attempt()::failToRead)
        .onFailure()
        .recoverWithNull();
  }

  private Uni<Message<?>> converted(IncomingMessage raw) {
    for (MessageConverter converter : converters) {
      if (converter.canConvert(raw, payloadClass)) {
        return converter
            .convertUni(raw, payloadClass)
            .map(result -> rejoin(raw, result, converter));
      }
    }
    try {
      return Uni.createFrom().item(raw.withPayload(decoder.decode(raw.envelope())));
    } catch (IOException unreadable) {
      return Uni.createFrom().failure(unreadable);
    }
  }

  /** A converter that makes a new message must not cut it off from its ack. */
  private static Message<?> rejoin(
      IncomingMessage raw, @Nullable Message<?> converted, MessageConverter converter) {
    if (converted == null || converted.getPayload() == null) {
      throw new WarrenException(ClientProxy.unwrap(converter).getClass().getName() + " gave null");
    }
    // A handler may take the converter's own class of message, which the guard would replace.
    boolean ownClass = !converted.getClass().getNestHost().equals(Message.class);
    return ownClass && Attempt.of(converted) != null
        ? converted
        : new AckGuard(raw).leaving(converted);
  }
}
