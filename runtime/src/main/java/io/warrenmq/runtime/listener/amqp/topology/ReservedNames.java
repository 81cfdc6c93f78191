package io.warrenmq.runtime.listener.amqp.topology;

import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.listener.amqp.wire.AmqpErrors;
import io.warrenmq.runtime.listener.amqp.wire.AmqpException;
import io.warrenmq.runtime.listener.amqp.wire.ReplyCode;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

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

  /** A client may declare a reserved name only if the look-up finds it. */
  public static <T> CompletableFuture<T> requireExisting(
      Destination named, CompletableFuture<T> lookUp) {
    return AmqpErrors.unlessMissing(lookUp)
        .thenApply(found -> found.orElseThrow(() -> reserved(named)));
  }

  public static AmqpException reserved(Destination named) {
    return ReplyCode.ACCESS_REFUSED.error("the name of %s has the reserved prefix 'amq.*'", named);
  }
}
