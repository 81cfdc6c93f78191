package io.warrenmq.runtime.listener.resp;

import io.warrenmq.Limits;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.runtime.backend.WhenFull;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.embedded.EmbeddedBackend;
import io.warrenmq.runtime.embedded.ListenerApi;

/** {@code ENQUEUE} and {@code PUBLISH}. */
final class SendCommands {
  private final EmbeddedBackend broker;
  private final ListenerApi.Publisher toQueues;

  SendCommands(EmbeddedBackend broker) {
    this.broker = broker;
    toQueues = broker.listenerApi().publisher(WhenFull.FAIL, RespProtocol.NEW_QUEUE);
  }

  void enqueue(Request request, ReplyQueue replies) {
    Destination queue = Destination.queue(request.queue());
    Envelope envelope = envelope("", request);
    toQueues.publish(queue, envelope, null, replies.addConfirm());
  }

  /** Sends as the application does, to which a broadcast that nobody hears is no failure. */
  void publish(Request request, ReplyQueue replies) {
    Destination exchange = Destination.exchange(request.name("exchange name"));
    Envelope envelope =
        envelope(Limits.checkText("routing key", request.text("routing key")), request);
    broker.limitedSender(exchange).send(envelope, replies.addConfirm());
  }

  private static Envelope envelope(String routingKey, Request request) {
    byte[] body = request.bytes();
    return new Envelope(
        body, null, routingKey, request.hasMore() ? options(request) : Envelope.NO_METADATA);
  }

  private static OutgoingMetadata options(Request request) {
    OutgoingMetadata.Builder metadata = OutgoingMetadata.builder();
    while (request.hasMore()) {
      switch (request.option()) {
        case "DELAY" -> metadata.withDelay(request.delay());
        case "KEY" -> metadata.withKey(request.text("key"));
        case "PRIORITY" ->
            metadata.withPriority((int) request.number("PRIORITY", 0, Limits.MAX_PRIORITY));
        default -> throw request.unknown("option");
      }
    }
    return metadata.build();
  }
}
