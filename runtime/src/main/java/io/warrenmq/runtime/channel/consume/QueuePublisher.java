package io.warrenmq.runtime.channel.consume;

import com.fasterxml.jackson.databind.type.TypeFactory;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.operators.AbstractMulti;
import io.smallrye.mutiny.operators.multi.MultiSelectWhereOp;
import io.smallrye.mutiny.subscription.MultiSubscriber;
import io.smallrye.reactive.messaging.MessageConverter;
import io.smallrye.reactive.messaging.Messages;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.channel.ChannelRuntime;
import io.warrenmq.runtime.codec.PayloadCodec;
import io.warrenmq.runtime.support.RateLimitedLog;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.jboss.logging.Logger;

/** A queue's messages, as one reader's declared type. Each subscriber is one more consumer. */
public final class QueuePublisher {
  private final ChannelRuntime connector;
  private final ConsumerSpec reader;
  private final Class<?> payloadClass;
  private final PayloadCodec.Decoder decoder;
  private final List<MessageConverter> converters;
  private final Runnable onClose;
  private final Set<QueueSubscription> consumers = ConcurrentHashMap.newKeySet();
  private final RateLimitedLog failures = new RateLimitedLog(Logger.Level.WARN);

  public QueuePublisher(
      ChannelRuntime connector,
      ConsumerSpec reader,
      List<MessageConverter> converters,
      Runnable onClose) {
    this.connector = connector;
    this.reader = reader;
    this.payloadClass = TypeFactory.rawClass(reader.payloadType());
    this.decoder = connector.codec().decoder(reader.payloadType());
    this.converters = payloadClass.equals(byte[].class) ? List.of() : converters;
    this.onClose = onClose;
  }

  /** The messages, which are only reserved until a handler or {@link #claiming} takes them. */
  public Multi<Message<?>> messages() {
    Multi<Message<?>> messages =
        new AbstractMulti<>() {
          @Override
          public void subscribe(MultiSubscriber<? super Message<?>> subscriber) {
            QueueSubscription consumer = open(subscriber);
            subscriber.onSubscribe(consumer);
            consumer.begin();
          }
        };
    return converters.isEmpty()
        ? messages
        : messages.onItem().transformToUniAndConcatenate(raw -> convert((IncomingMessage) raw));
  }

  /** For a stream, whose lease can only start when it is given the message. */
  public static Multi<Message<?>> claiming(Multi<? extends Message<?>> messages) {
    return new MultiSelectWhereOp<Message<?>>(
        messages,
        message -> {
          Attempt attempt = Attempt.of(message);
          return attempt == null || !attempt.handOver() || attempt.claim();
        });
  }

  /** Nacks what a failed stream held, so that the message that broke it runs out of attempts. */
  public void blame(Throwable failure) {
    consumers.forEach(consumer -> consumer.blame(failure));
  }

  private QueueSubscription open(MultiSubscriber<? super Message<?>> subscriber) {
    QueueSubscription consumer = new QueueSubscription(connector, this, subscriber);
    consumers.add(consumer);
    reader.pause().add(consumer);
    connector.consumers().add(consumer);
    return consumer;
  }

  void closed(QueueSubscription consumer) {
    consumers.remove(consumer);
    reader.pause().remove(consumer);
    connector.consumers().remove(consumer);
    onClose.run();
  }

  /** The application's converters get the first look, at the bytes. */
  Object read(Envelope envelope) throws IOException {
    return converters.isEmpty() ? decoder.decode(envelope) : envelope.body();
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
        return converter.convertUni(raw, payloadClass).map(result -> rejoin(raw, result));
      }
    }
    try {
      return Uni.createFrom().item(raw.withPayload(decoder.decode(raw.envelope())));
    } catch (IOException unreadable) {
      return Uni.createFrom().failure(unreadable);
    }
  }

  /** A converter that makes a new message must not cut it off from its ack. */
  private static Message<?> rejoin(IncomingMessage raw, Message<?> converted) {
    Object payload = Objects.requireNonNull(converted.getPayload(), "The converter gave null");
    return Attempt.of(converted) != null
        ? converted
        : raw.withPayload(payload)
            .withMetadata(Messages.merge(raw.getMetadata(), converted.getMetadata()));
  }

  ConsumerSpec reader() {
    return reader;
  }

  RateLimitedLog failures() {
    return failures;
  }
}
