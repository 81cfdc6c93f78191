package io.warrenmq.runtime.listener.amqp;

import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.listener.amqp.wire.AmqpException;
import io.warrenmq.runtime.listener.amqp.wire.ReplyCode;
import java.util.UUID;

/** The names that are the server's to give. */
final class Names {
  /** The pseudo-queue of direct reply-to. A real queue for each of its consumers starts so too. */
  static final String REPLY_TO = "amq.rabbitmq.reply-to";

  private static final String RESERVED = "amq.";

  private Names() {}

  /** Cannot be guessed. */
  static String unique(String prefix) {
    return prefix + UUID.randomUUID();
  }

  static boolean isReserved(String name) {
    return name.startsWith(RESERVED);
  }

  static AmqpException reserved(Destination named) {
    return ReplyCode.ACCESS_REFUSED.fault("the name of %s has the reserved prefix 'amq.*'", named);
  }
}
