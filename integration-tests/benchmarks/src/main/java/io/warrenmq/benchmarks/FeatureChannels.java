package io.warrenmq.benchmarks;

import static java.util.Objects.requireNonNull;

import io.quarkus.arc.Arc;
import io.quarkus.arc.Unremovable;
import io.smallrye.common.annotation.NonBlocking;
import io.warrenmq.IncomingMetadata;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.RetryAfterException;
import io.warrenmq.Warren;
import io.warrenmq.WarrenQueue;
import io.warrenmq.runtime.backend.Backend;
import io.warrenmq.runtime.backend.model.Destination;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Emitter;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.jspecify.annotations.Nullable;

/** Warren as a {@link Subject}: through the connector and the {@code Warren} API. */
@Singleton
@Unremovable
public class FeatureChannels implements Subject {

  private final Warren warren;
  private final Backend backend;
  private final Map<Way, Emitter<byte[]>> emitters;
  private final Emitter<Order> json;
  private final Emitter<byte[]> retried;
  private final Map<Way, Consumer<byte[]>> handlers = new ConcurrentHashMap<>();
  private volatile Consumer<Order> orderHandler = order -> {};
  private volatile Consumer<byte[]> retriedHandler = body -> {};
  private @Nullable BareBroker bare;

  FeatureChannels(
      Warren warren,
      Backend backend,
      @Channel("plain") Emitter<byte[]> plain,
      @Channel("fair") Emitter<byte[]> fair,
      @Channel("topic") Emitter<byte[]> topic,
      @Channel("json") Emitter<Order> json,
      @Channel("retried") Emitter<byte[]> retried) {
    this.warren = warren;
    this.backend = backend;
    this.json = json;
    this.retried = retried;
    emitters = Map.of(Way.PLAIN, plain, Way.FAIR, fair, Way.TOPIC, topic);
  }

  static FeatureChannels get() {
    return Arc.container().instance(FeatureChannels.class).get();
  }

  @Override
  public Route open(Way way, Consumer<byte[]> handler) {
    handlers.put(way, handler);
    Emitter<byte[]> emitter = requireNonNull(emitters.get(way));
    WarrenQueue queue = warren.queue(way.name().toLowerCase(Locale.ROOT));
    return new Route() {
      @Override
      public void send(byte[] body, OutgoingMetadata metadata, Runnable confirmed) {
        emitter.send(Channels.message(body, metadata, confirmed));
      }

      @Override
      public Pipe anotherSender() {
        return (body, delay, confirmed) -> send(body, Pipe.metadataOf(delay), confirmed);
      }

      @Override
      public void setPaused(boolean paused) {
        (paused ? queue.pause() : queue.resume()).await().indefinitely();
      }
    };
  }

  @Override
  public Pipe openForJson(Consumer<Order> handler) {
    orderHandler = handler;
    return (body, delay, confirmed) ->
        json.send(Channels.message(Order.sample(), Pipe.metadataOf(delay), confirmed));
  }

  /** Channels are fixed at build time, so these queues are the broker's alone. */
  @Override
  public Pipe openQueue(String name, Consumer<byte[]> handler) {
    bare = bare == null ? new BareBroker(backend) : bare;
    bare.consume(name, handler);
    return bare.pipeTo(Destination.queue(name));
  }

  Pipe openThroughTheApi(Consumer<byte[]> handler) {
    handlers.put(Way.PLAIN, handler);
    WarrenQueue queue = warren.queue("plain");
    return (body, delay, confirmed) ->
        queue.send(body).subscribe().with(id -> confirmed.run(), Pipe::failTrial);
  }

  /** Each message fails once before it is handled. */
  Pipe openWithRetries(Consumer<byte[]> handler) {
    retriedHandler = handler;
    return (body, delay, confirmed) ->
        retried.send(Channels.message(body, Pipe.metadataOf(delay), confirmed));
  }

  private void handle(Way way, byte[] body) {
    requireNonNull(handlers.get(way)).accept(body);
  }

  @Incoming("plain")
  @NonBlocking
  void plain(byte[] body) {
    handle(Way.PLAIN, body);
  }

  @Incoming("fair")
  @NonBlocking
  void fair(byte[] body) {
    handle(Way.FAIR, body);
  }

  @Incoming("topic")
  @NonBlocking
  void topic(byte[] body) {
    handle(Way.TOPIC, body);
  }

  @Incoming("json")
  @NonBlocking
  void json(Order order) {
    orderHandler.accept(order);
  }

  @Incoming("retried")
  @NonBlocking
  void retried(byte[] body, IncomingMetadata metadata) {
    if (metadata.getAttempt() == 1) {
      throw new RetryAfterException(Duration.ZERO);
    }
    retriedHandler.accept(body);
  }
}
