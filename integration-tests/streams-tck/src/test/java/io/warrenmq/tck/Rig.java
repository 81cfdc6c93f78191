package io.warrenmq.tck;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.smallrye.mutiny.Multi;
import io.vertx.core.Vertx;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.policy.QueuePolicy;
import io.warrenmq.runtime.channel.ChannelRuntime;
import io.warrenmq.runtime.channel.consume.ConsumerSpec;
import io.warrenmq.runtime.channel.plan.OutgoingSpec;
import io.warrenmq.runtime.channel.produce.OutgoingSubscriber;
import io.warrenmq.runtime.codec.PayloadCodec;
import io.warrenmq.runtime.embedded.BrokerSettings;
import io.warrenmq.runtime.embedded.EmbeddedBackend;
import io.warrenmq.runtime.support.FatalError;
import io.warrenmq.runtime.telemetry.Telemetry;
import io.warrenmq.runtime.telemetry.Tracing;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.function.UnaryOperator;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.reactivestreams.tck.TestEnvironment;

/** The connector on a real broker, with a new queue for each stream. */
final class Rig implements AutoCloseable {
  /** More than any rule takes of a stream, however long it asks for that to be. */
  private static final int MOST_MESSAGES = 200;

  private final Vertx vertx = Vertx.vertx();
  private final PayloadCodec codec = new PayloadCodec(new ObjectMapper());
  private final EmbeddedBackend broker;
  private final ChannelRuntime connector;

  Rig() throws IOException {
    broker =
        EmbeddedBackend.open(
            Files.createTempDirectory(Path.of("target"), "warren"), BrokerSettings.defaults());
    connector =
        new ChannelRuntime(
            broker,
            codec,
            new Telemetry(Tracing.OFF, Telemetry.Refusals.UNCOUNTED),
            vertx,
            List.of(),
            new ChannelRuntime.Settings(2, queue -> QueuePolicy.DEFAULT.lease()),
            new FatalError());
    connector.start();
  }

  /** Patient with a signal that must come, and brief with one that must not. */
  static TestEnvironment environment() {
    return new TestEnvironment(20_000, 100, 50);
  }

  /** What an {@code @Incoming} method or an injected stream reads. */
  Multi<Message<?>> source(long messages) {
    String queue = UUID.randomUUID().toString();
    Multi<Message<?>> outputs =
        Multi.createFrom().range(0, (int) Math.min(messages, MOST_MESSAGES)).map(Message::of);
    window(queue).drain(outputs);
    return connector
        .incoming
        .publisher(
            new ConsumerSpec(
                "the TCK",
                queue,
                MOST_MESSAGES,
                Integer.class,
                connector.incoming.newPause(false),
                ConsumerSpec.Kind.INJECTED_STREAM))
        .messages();
  }

  /** What subscribes to the publisher that an {@code @Outgoing} method returns. */
  @SuppressWarnings("unchecked") // It is only given messages.
  Flow.Subscriber<Message<?>> sink() {
    CompletableFuture<Flow.Subscriber<? super Message<?>>> subscriber = new CompletableFuture<>();
    window(UUID.randomUUID().toString())
        .drain(Multi.createFrom().<Message<?>>publisher(subscriber::complete));
    return (Flow.Subscriber<Message<?>>) subscriber.join();
  }

  private OutgoingSubscriber window(String queue) {
    return connector.outgoing.forMethod(
        connector.outgoing.sender(queue, new OutgoingSpec(Destination.queue(queue), "", true)),
        "the TCK",
        UnaryOperator.identity());
  }

  @Override
  public void close() {
    connector.stop(Duration.ZERO);
    broker.close();
    vertx.close().toCompletionStage().toCompletableFuture().join();
  }
}
