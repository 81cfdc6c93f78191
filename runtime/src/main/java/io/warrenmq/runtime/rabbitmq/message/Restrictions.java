package io.warrenmq.runtime.rabbitmq.message;

import com.rabbitmq.client.AMQP.BasicProperties;
import io.warrenmq.Feature;
import io.warrenmq.InvalidValueException;
import io.warrenmq.MessageTooLargeException;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.runtime.amqp091.Envelopes;
import io.warrenmq.runtime.backend.ability.Abilities;
import io.warrenmq.runtime.backend.ability.Backups;
import io.warrenmq.runtime.backend.ability.Browsing;
import io.warrenmq.runtime.backend.ability.KeyOperations;
import io.warrenmq.runtime.backend.ability.Pausing;
import io.warrenmq.runtime.backend.ability.QueueMoves;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.support.Text;

/** The sends and calls that the embedded broker accepts and this back end does not. */
public final class Restrictions {
  /** With Warren's and RabbitMQ's own headers added, they must fit a frame of 128 KiB. */
  private static final int MAX_HEADER_BYTES = 64 << 10;

  private static final String USE_RABBITMQ = "Use RabbitMQ's own tools";

  public static final Abilities ABILITIES =
      Abilities.of("rabbitmq", Feature.EXTEND_LEASE)
          .without(KeyOperations.class, "Let the handler check whether its work is still wanted")
          .without(Browsing.class, USE_RABBITMQ)
          .without(Backups.class, USE_RABBITMQ)
          .without(Pausing.class, "Stop the consuming instances")
          .without(QueueMoves.class, "Delayed messages could not follow. Use a RabbitMQ shovel");

  private Restrictions() {}

  /** Throws a {@link WarrenException} that names what cannot be sent. */
  public static void check(Destination destination, Envelope envelope) {
    ServerNames.check(destination);
    check(envelope.metadata(), Envelopes.properties(envelope).build());
  }

  static void check(OutgoingMetadata metadata, BasicProperties properties) {
    if (metadata.getKey().isPresent()) {
      throw ABILITIES.refusal("A message key (withKey)", "Send without one");
    }
    if (metadata.getGroup().isPresent()) {
      throw ABILITIES.refusal("A message group (withGroup)", "Send without one");
    }
    for (String header : metadata.getHeaders().keySet()) {
      if (StateHeaders.isReserved(header)) {
        throw new InvalidValueException(
            "The header %s has a meaning of its own on RabbitMQ; choose another name"
                .formatted(Text.quote(header)));
      }
    }
    long headerBytes = MessageContent.size(properties.getHeaders());
    if (headerBytes > MAX_HEADER_BYTES) {
      throw new MessageTooLargeException(
          "The headers have %d bytes; on RabbitMQ at most %d are allowed"
              .formatted(headerBytes, MAX_HEADER_BYTES));
    }
  }
}
