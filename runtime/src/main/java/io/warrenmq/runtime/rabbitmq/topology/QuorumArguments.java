package io.warrenmq.runtime.rabbitmq.topology;

import io.warrenmq.runtime.amqp091.Envelopes;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.policy.DeadLetterRouting;
import io.warrenmq.runtime.backend.policy.QueuePolicy;
import io.warrenmq.runtime.rabbitmq.message.ServerNames;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The arguments of the queues that Warren declares. Each method makes a new map. */
public final class QuorumArguments {
  public static final String TTL = "x-message-ttl";

  private QuorumArguments() {}

  /** Warren counts attempts and leases itself, so RabbitMQ's own limits are turned off. */
  public static Map<String, Object> quorum() {
    Map<String, Object> arguments = new HashMap<>();
    arguments.put("x-queue-type", "quorum");
    arguments.put("x-delivery-limit", -1);
    arguments.put("x-consumer-timeout", Envelopes.MAX_TTL_MILLIS);
    // Without this, dead-lettering silently falls back to at most once.
    arguments.put("x-overflow", "reject-publish");
    return arguments;
  }

  public static Map<String, Object> deadLetteringTo(String exchange, @Nullable String routingKey) {
    Map<String, Object> arguments = quorum();
    arguments.put("x-dead-letter-strategy", "at-least-once");
    arguments.put("x-dead-letter-exchange", exchange);
    if (routingKey != null) {
      arguments.put("x-dead-letter-routing-key", routingKey);
    }
    return arguments;
  }

  /** For the relay and the queues of suspects, whose dead letters share one queue. */
  static Map<String, Object> ofInternalQueue() {
    return deadLetteringTo("", ServerNames.RELAY_DEAD_LETTERS);
  }

  static Map<String, Object> of(String queue, QueuePolicy policy) {
    Destination exchange = DeadLetterRouting.exchange(policy);
    Map<String, Object> arguments =
        exchange == null
            ? deadLetteringTo("", policy.deadLetterQueue(queue))
            : deadLetteringTo(exchange.name(), policy.deadLetterRoutingKey());
    return withLimits(arguments, policy);
  }

  /** A copy of the arguments with the policy's TTL and length limit, for a queue of any type. */
  static Map<String, Object> withLimits(Map<String, Object> others, QueuePolicy policy) {
    Map<String, Object> arguments = new HashMap<>(others);
    if (policy.ttl() != null) {
      arguments.put(TTL, Envelopes.ttlMillis(policy.ttl()));
    }
    if (policy.maxLength() != QueuePolicy.UNLIMITED) {
      arguments.put("x-max-length", policy.maxLength());
    }
    return arguments;
  }
}
