package io.warrenmq.runtime.listener.amqp.topology;

import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.listener.amqp.wire.AmqpException;
import io.warrenmq.runtime.listener.amqp.wire.ReplyCode;
import java.util.UUID;

/** The {@code amq.*} names, which only the server may create. */
public final class ReservedNames {
  /** The pseudo-queue of direct reply-to, and the prefix of each consumer's real queue. */
  public static final String REPLY_TO = "amq.rabbitmq.reply-to";

  private static final String RESERVED = "amq.";

  private ReservedNames() {}

  /** A name that other clients cannot guess. */
  public static String unique(String prefix) {
    return prefix + UUID.randomUUID();
  }

  public static boolean isReserved(String name) {
    return name.startsWith(RESERVED);
  }

  public static AmqpException reserved(Destination named) {
    return ReplyCode.ACCESS_REFUSED.error("the name of %s has the reserved prefix 'amq.*'", named);
  }
}
