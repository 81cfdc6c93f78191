package io.warrenmq.runtime.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.warrenmq.MessageView;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Backend;
import io.warrenmq.runtime.backend.Confirm;
import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.WhenFull;
import io.warrenmq.runtime.backend.ability.MessageExport;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.backend.model.MessageId;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Calls a back end with text for bodies and futures for confirms. */
final class Client {
  private Client() {}

  static Envelope envelope(String body, OutgoingMetadata metadata) {
    return Envelope.of(body.getBytes(UTF_8), null, "", metadata);
  }

  static String text(Delivery delivery) {
    return new String(delivery.envelope().body(), UTF_8);
  }

  static String text(MessageView view) {
    return new String(view.body(), UTF_8);
  }

  static CompletableFuture<MessageId> send(Backend backend, String queue, String body) {
    return send(backend, Destination.queue(queue), body, Envelope.NO_METADATA);
  }

  static CompletableFuture<MessageId> send(
      Backend backend, Destination to, String body, OutgoingMetadata metadata) {
    return confirmed(
        confirm -> backend.sender(to, WhenFull.FAIL).send(envelope(body, metadata), confirm));
  }

  static CompletableFuture<List<MessageExport.Exported>> exportPage(Backend backend) {
    return backend.abilities().find(MessageExport.class).orElseThrow().nextPage();
  }

  static CompletableFuture<MessageId> confirmed(Consumer<Confirm> send) {
    CompletableFuture<MessageId> result = new CompletableFuture<>();
    send.accept(
        new Confirm() {
          @Override
          public void stored(MessageId id) {
            result.complete(id);
          }

          @Override
          public void refused(WarrenException reason) {
            result.completeExceptionally(reason);
          }
        });
    return result;
  }
}
