package io.warrenmq.benchmarks;

import io.quarkus.arc.Arc;
import io.quarkus.arc.Unremovable;
import io.smallrye.common.annotation.NonBlocking;
import io.smallrye.reactive.messaging.rabbitmq.OutgoingRabbitMQMetadata;
import jakarta.inject.Singleton;
import java.util.function.Consumer;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Emitter;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.eclipse.microprofile.reactive.messaging.OnOverflow;

/** Channels on Quarkus's own RabbitMQ connector. They are disabled but in its trials. */
@Singleton
@Unremovable
public class RabbitMqPeer {
  private static final OutgoingRabbitMQMetadata PERSISTENT =
      OutgoingRabbitMQMetadata.builder().withDeliveryMode(2).build();

  private final Emitter<byte[]> emitter;
  private volatile Consumer<byte[]> handler = body -> {};

  RabbitMqPeer(
      @Channel("peer-out") @OnOverflow(OnOverflow.Strategy.UNBOUNDED_BUFFER)
          Emitter<byte[]> emitter) {
    this.emitter = emitter;
  }

  static Pipe.Opener pipe() {
    return handler -> {
      RabbitMqPeer peer = Arc.container().instance(RabbitMqPeer.class).get();
      peer.handler = handler;
      // The connector declares its queue after the start, and drops what is sent before that.
      Thread.sleep(3_000);
      return (body, delay, confirmed) ->
          peer.emitter.send(
              Channels.message(body, Pipe.metadataOf(delay), confirmed).addMetadata(PERSISTENT));
    };
  }

  @Incoming("peer-blocking-in")
  void receiveBlocking(byte[] body) {
    handler.accept(body);
  }

  @Incoming("peer-in")
  @NonBlocking
  void receive(byte[] body) {
    handler.accept(body);
  }
}
