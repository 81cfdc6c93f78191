package io.warrenmq.runtime.listener.amqp.topology;

import io.warrenmq.runtime.amqp091.Envelopes;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.policy.QueuePolicy;
import io.warrenmq.runtime.embedded.records.QueueOptions;
import io.warrenmq.runtime.listener.amqp.wire.Table;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Turns a {@code queue.declare} into the broker's options, with RabbitMQ's defaults. */
public final class QueueDeclareParser {
  private static final String TYPE = "x-queue-type";
  private static final String QUORUM = "quorum";
  private static final String CLASSIC = "classic";
  private static final String DELIVERY_LIMIT = "x-delivery-limit";
  private static final String DEAD_LETTER_KEY = "x-dead-letter-routing-key";
  private static final Duration ACK_TIMEOUT = Duration.ofMinutes(30);
  private static final int MAX_PRIORITY = 255;

  /** The first delivery, and the 20 redeliveries that RabbitMQ allows a quorum queue by default. */
  private static final int QUORUM_ATTEMPTS = 21;

  private static final Map<String, QueueOptions.Overflow> OVERFLOWS =
      Map.of(
          "drop-head", QueueOptions.Overflow.DROP_FIRST,
          "reject-publish", QueueOptions.Overflow.REFUSE,
          "reject-publish-dlx", QueueOptions.Overflow.REFUSE_AND_DEAD_LETTER);

  private QueueDeclareParser() {}

  /** {@code owner} is null for a queue that is not exclusive. */
  public static QueueOptions read(
      String queue, boolean durable, boolean autoDelete, @Nullable String owner, Table table) {
    // An exclusive queue cannot outlast its connection, whatever it was declared as.
    boolean persistent = durable && owner == null;
    ArgumentReader arguments =
        new ArgumentReader(Destination.queue(queue), table, persistent, autoDelete);
    if (owner != null) {
      arguments.put(DeclareArguments.OWNER, owner);
    }
    String type = arguments.choice(TYPE, List.of(CLASSIC, QUORUM)).orElse(CLASSIC);
    if (type.equals(QUORUM) && (!persistent || autoDelete)) {
      throw arguments.invalid(TYPE, "a quorum queue is durable, and not exclusive or auto-delete");
    }
    arguments.put(TYPE, type);
    var lifetime =
        new QueueOptions.Lifetime(
            persistent, autoDelete, arguments.millis("x-expires", 1).orElse(null));
    QueueOptions.Handling handling = handling(arguments);
    QueueOptions.Bounds bounds = bounds(arguments);
    QueueOptions.DeadLetters deadLetters = deadLetters(arguments);
    return withDefaultLimit(
        new QueueOptions(
            lifetime, handling, bounds, deadLetters, arguments.declaration().encode()));
  }

  /**
   * Gives a quorum queue that names no delivery limit the default one. Its client did not ask to
   * lose messages, so those that reach the limit are kept if no exchange routes them.
   */
  public static QueueOptions withDefaultLimit(QueueOptions options) {
    if (options.handling().maxAttempts() != Integer.MAX_VALUE) {
      return options;
    }
    DeclareArguments declared = DeclareArguments.decode(options.declaration());
    return QUORUM.equals(declared.get(TYPE)) && declared.get(DELIVERY_LIMIT) == null
        ? options.with(
            options.handling().withMaxAttempts(QUORUM_ATTEMPTS), QueueOptions.Kept.EXHAUSTED)
        : options;
  }

  /** A queue that has no consumer timeout of its own takes that of a later declaration. */
  public static QueueOptions withTimeoutOf(QueueOptions later, QueueOptions current) {
    return current.handling().lease().equals(ACK_TIMEOUT)
        ? current.with(current.handling().withLease(later.handling().lease()), current.kept())
        : current;
  }

  /** Whether every requeue spends an attempt, and consumers get {@code x-delivery-count}. */
  public static boolean countsDeliveries(DeclareArguments queue) {
    return QUORUM.equals(queue.get(TYPE)) || queue.get(DELIVERY_LIMIT) != null;
  }

  private static QueueOptions.Handling handling(ArgumentReader arguments) {
    long redeliveries = arguments.integer(DELIVERY_LIMIT, -1, Integer.MAX_VALUE).orElse(-1L);
    return new QueueOptions.Handling(
        arguments
            .unrecordedInteger("x-consumer-timeout", 1, Long.MAX_VALUE)
            .map(millis -> Duration.ofMillis(Math.min(millis, Envelopes.MAX_TTL_MILLIS)))
            .orElse(ACK_TIMEOUT),
        redeliveries < 0 ? Integer.MAX_VALUE : (int) Math.min(Integer.MAX_VALUE, redeliveries + 1),
        arguments.integer("x-max-priority", 0, MAX_PRIORITY).orElse(0L).intValue(),
        arguments.flag("x-single-active-consumer"));
  }

  private static QueueOptions.Bounds bounds(ArgumentReader arguments) {
    return new QueueOptions.Bounds(
        arguments.millis("x-message-ttl", 0).orElse(null),
        arguments.integer("x-max-length", 0, Long.MAX_VALUE).orElse(QueuePolicy.UNLIMITED),
        arguments.integer("x-max-length-bytes", 0, Long.MAX_VALUE).orElse(QueuePolicy.UNLIMITED),
        arguments
            .choice("x-overflow", OVERFLOWS.keySet())
            .map(OVERFLOWS::get)
            .orElse(QueueOptions.Overflow.DROP_FIRST));
  }

  private static QueueOptions.@Nullable DeadLetters deadLetters(ArgumentReader arguments) {
    Optional<String> exchange = arguments.name("x-dead-letter-exchange");
    String key = arguments.name(DEAD_LETTER_KEY).orElse(null);
    if (key != null && exchange.isEmpty()) {
      throw arguments.invalid(DEAD_LETTER_KEY, "it needs an x-dead-letter-exchange");
    }
    return exchange.map(name -> new QueueOptions.DeadLetters(name, key)).orElse(null);
  }
}
