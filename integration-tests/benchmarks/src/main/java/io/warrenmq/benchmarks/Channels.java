package io.warrenmq.benchmarks;

import static java.util.Objects.requireNonNull;

import io.quarkus.arc.Arc;
import io.quarkus.arc.Unremovable;
import io.smallrye.common.annotation.NonBlocking;
import io.smallrye.reactive.messaging.MutinyEmitter;
import io.smallrye.reactive.messaging.annotations.Blocking;
import io.smallrye.reactive.messaging.annotations.Broadcast;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.runtime.backend.model.Envelope;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Emitter;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.eclipse.microprofile.reactive.messaging.Metadata;
import org.eclipse.microprofile.reactive.messaging.OnOverflow;

/** The application's side of the connector's rows. */
@Singleton
@Unremovable
public class Channels {
  private final Map<String, Pipe> pipes;
  private volatile Consumer<byte[]> handler = body -> {};

  Channels(
      @Channel("non-blocking") MutinyEmitter<byte[]> nonBlocking,
      @Channel("blocking") Emitter<byte[]> blocking,
      @Channel("fanout") @Broadcast Emitter<byte[]> fanout,
      @Channel("no-disk") @OnOverflow(OnOverflow.Strategy.UNBOUNDED_BUFFER) Emitter<byte[]> noDisk,
      @Channel("no-disk-non-blocking") @OnOverflow(OnOverflow.Strategy.UNBOUNDED_BUFFER)
          Emitter<byte[]> noDiskNonBlocking) {
    Pipe awaitable =
        new Pipe() {
          @Override
          public void send(byte[] body, Duration delay, Runnable confirmed) {
            nonBlocking.sendMessageAndForget(message(body, Pipe.metadataOf(delay), confirmed));
          }

          @Override
          public void sendAndAwait(byte[] body) {
            nonBlocking.sendAndAwait(body);
          }
        };
    pipes =
        Map.of(
            "non-blocking",
            awaitable,
            "blocking",
            through(blocking),
            "fanout",
            through(fanout),
            "no-disk",
            through(noDisk),
            "no-disk-non-blocking",
            through(noDiskNonBlocking));
  }

  private static Pipe through(Emitter<byte[]> emitter) {
    return (body, delay, confirmed) ->
        emitter.send(message(body, Pipe.metadataOf(delay), confirmed));
  }

  /** For a trial inside Quarkus. */
  public static Pipe.Opener pipe(String channel) {
    return handler -> {
      Channels channels = Arc.container().instance(Channels.class).get();
      channels.handler = handler;
      return requireNonNull(channels.pipes.get(channel));
    };
  }

  static <T> Message<T> message(T body, OutgoingMetadata metadata, Runnable confirmed) {
    return Message.of(
        body,
        metadata.equals(Envelope.NO_METADATA) ? Metadata.empty() : Metadata.of(metadata),
        () -> {
          confirmed.run();
          return CompletableFuture.completedFuture(null);
        },
        failure -> {
          Pipe.failTrial(failure);
          return CompletableFuture.completedFuture(null);
        });
  }

  @Incoming("non-blocking")
  @NonBlocking
  void nonBlocking(byte[] body) {
    handler.accept(body);
  }

  @Incoming("blocking")
  void blocking(byte[] body) {
    handler.accept(body);
  }

  @Incoming("no-disk-non-blocking")
  @NonBlocking
  void noDiskNonBlocking(byte[] body) {
    handler.accept(body);
  }

  @Incoming("no-disk")
  @Blocking
  void noDisk(byte[] body) {
    handler.accept(body);
  }

  @Incoming("fanout")
  @NonBlocking
  void subscriber1(byte[] body) {
    handler.accept(body);
  }

  @Incoming("fanout")
  @NonBlocking
  void subscriber2(byte[] body) {
    handler.accept(body);
  }

  @Incoming("fanout")
  @NonBlocking
  void subscriber3(byte[] body) {
    handler.accept(body);
  }

  @Incoming("fanout")
  @NonBlocking
  void subscriber4(byte[] body) {
    handler.accept(body);
  }

  @Incoming("fanout")
  @NonBlocking
  void subscriber5(byte[] body) {
    handler.accept(body);
  }

  @Incoming("fanout")
  @NonBlocking
  void subscriber6(byte[] body) {
    handler.accept(body);
  }

  @Incoming("fanout")
  @NonBlocking
  void subscriber7(byte[] body) {
    handler.accept(body);
  }

  @Incoming("fanout")
  @NonBlocking
  void subscriber8(byte[] body) {
    handler.accept(body);
  }
}
