package io.warrenmq.runtime.rabbitmq;

import com.rabbitmq.client.AMQP.BasicProperties;
import io.warrenmq.InvalidValueException;
import io.warrenmq.MessageTooLargeException;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.runtime.amqp091.Envelopes;
import io.warrenmq.runtime.backend.Destination;
import io.warrenmq.runtime.backend.Envelope;
import io.warrenmq.runtime.backend.Text;
import java.util.concurrent.CompletableFuture;

/** The sends and calls that the embedded broker accepts and this back end does not. */
public final class Restrictions {
  /** With Warren's and RabbitMQ's own headers added, they must fit a frame of 128 KiB. */
  private static final int MAX_HEADER_BYTES = 64 << 10;

  private Restrictions() {}

  /** Throws a {@link WarrenException} that names what cannot be sent. */
  public static void check(Destination destination, Envelope envelope) {
    Catalog.checkName(destination);
    check(envelope.metadata(), Envelopes.properties(envelope).build());
  }

  static void check(OutgoingMetadata metadata, BasicProperties properties) {
    if (metadata.getKey().isPresent()) {
      throw Faults.unsupported("A message key (withKey)", "Send without one");
    }
    if (metadata.getGroup().isPresent()) {
      throw Faults.unsupported("A message group (withGroup)", "Send without one");
    }
    for (String header : metadata.getHeaders().keySet()) {
      if (WireFormat.isReserved(header)) {
        throw new InvalidValueException(
            "The header %s has a meaning of its own on RabbitMQ; choose another name"
                .formatted(Text.quote(header)));
      }
    }
    long headerBytes = Parcels.size(properties.getHeaders());
    if (headerBytes > MAX_HEADER_BYTES) {
      throw new MessageTooLargeException(
          "The headers have %d bytes; on RabbitMQ at most %d are allowed"
              .formatted(headerBytes, MAX_HEADER_BYTES));
    }
  }

  /** The refusal of a call that names a message by its key. */
  public static <T> CompletableFuture<T> noKeys(String call) {
    return CompletableFuture.failedFuture(
        Faults.unsupported(
            "A message key, and with it " + call + ",",
            "Let the handler check whether its work is still wanted"));
  }
}
