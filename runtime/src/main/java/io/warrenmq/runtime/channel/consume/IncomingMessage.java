package io.warrenmq.runtime.channel.consume;

import io.smallrye.reactive.messaging.providers.locals.ContextAwareMessage;
import io.smallrye.reactive.messaging.providers.locals.LocalContextMetadata;
import io.vertx.core.Context;
import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.telemetry.Tracing.Trace;
import java.util.concurrent.CompletionStage;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.eclipse.microprofile.reactive.messaging.Metadata;
import org.jspecify.annotations.Nullable;

/** A delivered message. Most handlers take only the payload, so its metadata is made on demand. */
public final class IncomingMessage implements ContextAwareMessage<Object> {
  private final Attempt attempt;
  private final Delivery delivery;
  private final Envelope envelope;
  private final Context context;
  private final Object payload;
  private @Nullable Metadata metadata;

  IncomingMessage(
      Attempt attempt, Delivery delivery, Envelope envelope, Context context, Object payload) {
    this.attempt = attempt;
    this.delivery = delivery;
    this.envelope = envelope;
    this.context = context;
    this.payload = payload;
  }

  /** The Vert.x context of any message, if it has one. */
  public static @Nullable Context contextOf(Message<?> message) {
    return message instanceof IncomingMessage received
        ? received.context
        : message
            .getMetadata()
            .get(LocalContextMetadata.class)
            .map(LocalContextMetadata::context)
            .orElse(null);
  }

  Attempt attempt() {
    return attempt;
  }

  Envelope envelope() {
    return envelope;
  }

  @Override
  public Object getPayload() {
    return payload;
  }

  @Override
  public Metadata getMetadata() {
    Metadata known = metadata;
    if (known == null) {
      known =
          Metadata.of(
              attempt, new DeliveryMetadata(delivery, envelope), new LocalContextMetadata(context));
      Trace trace = attempt.trace();
      known = trace == null ? known : known.with(trace.metadata());
      metadata = known;
    }
    return known;
  }

  @Override
  public CompletionStage<Void> ack() {
    return attempt.ack();
  }

  @Override
  public Function<Metadata, CompletionStage<Void>> getAckWithMetadata() {
    return ignored -> attempt.ack();
  }

  @Override
  public BiFunction<Throwable, Metadata, CompletionStage<Void>> getNackWithMetadata() {
    return attempt::nack;
  }
}
