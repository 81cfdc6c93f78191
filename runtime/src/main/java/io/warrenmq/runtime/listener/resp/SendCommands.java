package io.warrenmq.runtime.listener.resp;

import io.warrenmq.Limits;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.runtime.backend.WhenFull;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.embedded.EmbeddedBackend;
import io.warrenmq.runtime.embedded.records.QueueOptions;
import io.warrenmq.runtime.embedded.send.RemotePublisher;
import java.time.Duration;

/** {@code ENQUEUE} and {@code PUBLISH}. */
final class SendCommands {
  /** As in nyx-queue: a 30-second lease, and immediate redelivery without limit. */
  static final QueueOptions NEW_QUEUE =
      new QueueOptions(
          QueueOptions.Lifetime.DURABLE,
          new QueueOptions.Handling(
              Duration.ofSeconds(30), Integer.MAX_VALUE, Limits.MAX_PRIORITY, false),
          QueueOptions.Bounds.NONE,
          null,
          new byte[0],
          QueueOptions.Kept.ALL);

  private final EmbeddedBackend broker;
  private final RemotePublisher toQueues;

  SendCommands(EmbeddedBackend broker) {
    this.broker = broker;
    toQueues = broker.listenerApi().publisher(WhenFull.FAIL, NEW_QUEUE);
  }

  void enqueue(Request request, ReplyQueue replies) {
    Destination queue = Destination.queue(request.queue());
    Envelope envelope = envelope("", request);
    toQueues.publish(queue, envelope, null, replies.addConfirm());
  }

  /** Uses the application's send path, on which a fanout with no bound queue succeeds. */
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
