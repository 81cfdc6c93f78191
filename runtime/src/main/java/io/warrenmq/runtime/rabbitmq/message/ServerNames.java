package io.warrenmq.runtime.rabbitmq.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.warrenmq.InvalidValueException;
import io.warrenmq.Limits;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.policy.QueuePolicy;
import java.util.UUID;
import java.util.stream.Stream;

/** The names of the queues and exchanges that Warren keeps for itself on RabbitMQ. */
public final class ServerNames {
  public static final String DELAY_PREFIX = "warren.delay.";
  public static final String TRANSACTIONS_PREFIX = "warren.transactions.";

  /** Holds the due messages that an instance must route, because RabbitMQ cannot. */
  public static final String RELAY = "warren.relay";

  /** Holds what was in one of Warren's own queues and cannot be sent on. */
  public static final String RELAY_DEAD_LETTERS = RELAY + QueuePolicy.DEAD_SUFFIX;

  private static final String SUSPECTS_PREFIX = "warren.suspects.";
  private static final String HANDLERS_PREFIX = "warren.handlers.";

  private ServerNames() {}

  public static String suspectsOf(String queue) {
    return prefixed(SUSPECTS_PREFIX, queue);
  }

  public static boolean holdsSuspects(String queue) {
    return queue.startsWith(SUSPECTS_PREFIX);
  }

  public static String handlersOf(String application) {
    return prefixed(HANDLERS_PREFIX, application);
  }

  public static String newTemporaryQueue() {
    return "warren.temporary." + UUID.randomUUID();
  }

  /** Refuses a name that is invalid, or is one of Warren's own. */
  public static void check(Destination destination) {
    String name = Limits.checkName("name", destination.name());
    if (Stream.of(DELAY_PREFIX, RELAY, SUSPECTS_PREFIX, TRANSACTIONS_PREFIX, HANDLERS_PREFIX)
        .anyMatch(name::startsWith)) {
      throw new InvalidValueException(
          "The name of the " + destination + " is one that Warren keeps for itself on RabbitMQ");
    }
  }

  /** A name that would be too long with the prefix is replaced by its hash. */
  private static String prefixed(String prefix, String name) {
    byte[] whole = (prefix + name).getBytes(UTF_8);
    return prefix + (whole.length > Limits.MAX_NAME_BYTES ? UUID.nameUUIDFromBytes(whole) : name);
  }
}
