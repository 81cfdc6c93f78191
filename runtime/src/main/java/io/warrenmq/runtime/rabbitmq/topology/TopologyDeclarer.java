package io.warrenmq.runtime.rabbitmq.topology;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import io.warrenmq.Limits;
import io.warrenmq.UnknownExchangeException;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.metrics.Totals;
import io.warrenmq.runtime.backend.model.Binding;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.ExchangeType;
import io.warrenmq.runtime.backend.model.Topology;
import io.warrenmq.runtime.backend.policy.QueuePolicy;
import io.warrenmq.runtime.rabbitmq.connection.Channels;
import io.warrenmq.runtime.rabbitmq.connection.RabbitErrors;
import io.warrenmq.runtime.rabbitmq.message.Restrictions;
import io.warrenmq.runtime.rabbitmq.message.ServerNames;
import io.warrenmq.runtime.support.Text;
import java.io.IOException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * The queues and exchanges that this instance uses, and their declaration on RabbitMQ. Any
 * connection's thread may call it, with its own connection.
 */
public final class TopologyDeclarer {
  private final Function<String, QueuePolicy> configured;
  private final Map<String, QueuePolicy> policies = new ConcurrentHashMap<>();
  private final Set<String> queues = ConcurrentHashMap.newKeySet();
  private final Set<Destination> present = ConcurrentHashMap.newKeySet();
  private final Set<String> deadLetterQueues = ConcurrentHashMap.newKeySet();
  private final Map<String, String> temporaryNames = new ConcurrentHashMap<>();
  private final Map<String, Totals> totals = new ConcurrentHashMap<>();
  private volatile Topology topology = new Topology(Set.of(), Map.of(), Set.of());

  private interface Declaration {
    void run(Channel channel) throws IOException;
  }

  public TopologyDeclarer(Function<String, QueuePolicy> configured) {
    this.configured = configured;
  }

  public QueuePolicy policy(String queue) {
    return policies.computeIfAbsent(queue, this::supportedPolicy);
  }

  private QueuePolicy supportedPolicy(String queue) {
    QueuePolicy policy = configured.apply(queue);
    if (policy.rateLimit() != null) {
      throw Restrictions.ABILITIES.refusal(
          "The setting rate-limit, which the queue " + Text.quote(queue) + " has,", "Remove it");
    }
    return policy;
  }

  /** Where the dead letters of a queue or an exchange go, unless an exchange routes them. */
  public String deadLetterQueue(Destination origin) {
    return origin.isQueue()
        ? policy(origin.name()).deadLetterQueue(origin.name())
        : origin.name() + QueuePolicy.DEAD_SUFFIX;
  }

  public boolean isOfType(Destination destination, ExchangeType type) {
    return !destination.isQueue() && topology.exchanges().get(destination.name()) == type;
  }

  public boolean isDeclared(String queue) {
    return topology.queues().contains(queue);
  }

  /** The durable queues that this instance has declared, sent to or read from. */
  public Set<String> queues() {
    return new TreeSet<>(queues);
  }

  /** What RabbitMQ calls each temporary queue, by the name that the application knows. */
  public Map<String, String> temporaryNames() {
    return temporaryNames;
  }

  public String serverName(String queue) {
    return temporaryNames.getOrDefault(queue, queue);
  }

  public void declare(Connection connection, Topology wanted) throws IOException {
    wanted.queues().forEach(queue -> ServerNames.check(Destination.queue(queue)));
    wanted.exchanges().keySet().forEach(name -> ServerNames.check(Destination.exchange(name)));
    topology = wanted;
    declareTopology(connection);
  }

  /** Declares everything again, since any of it may have been deleted. */
  public void restore(Connection connection) throws IOException {
    present.clear();
    deadLetterQueues.clear();
    declare(connection, "the queues and exchanges named warren.*", DelayQueues::declare);
    declareTopology(connection);
  }

  private void declareTopology(Connection connection) throws IOException {
    for (var exchange : topology.exchanges().entrySet()) {
      declareExchange(connection, exchange.getKey(), exchange.getValue());
    }
    for (String queue : topology.queues()) {
      restoreQueue(connection, queue);
    }
  }

  private void declareExchange(Connection connection, String name, ExchangeType type)
      throws IOException {
    Destination exchange = Destination.exchange(name);
    declare(
        connection,
        "the " + exchange,
        channel -> channel.exchangeDeclare(name, type.name().toLowerCase(Locale.ROOT), true));
    present.add(exchange);
  }

  /** Makes a queue, the queue for its dead letters and its bindings, where they are missing. */
  public void restoreQueue(Connection connection, String queue) throws IOException {
    // A queue that no channel names may be another application's, with settings unknown here.
    if (isDeclared(queue) || Channels.queueCounts(connection, queue).isEmpty()) {
      requireDeadLetterQueue(connection, policy(queue).deadLetterQueue(queue));
      declareQueue(connection, queue);
    }
    for (Binding binding : topology.bindings()) {
      if (binding.queue().equals(queue)) {
        declare(connection, "a binding of " + Text.quote(queue), ch -> bind(ch, queue, binding));
      }
    }
    queues.add(queue);
    present.add(Destination.queue(queue));
  }

  private void declareQueue(Connection connection, String queue) throws IOException {
    QueuePolicy policy = policy(queue);
    declare(
        connection,
        "the queue " + Text.quote(queue),
        channel -> {
          Channels.declareDurable(channel, queue, QuorumArguments.of(queue, policy));
          if (policy.maxLength() == QueuePolicy.UNLIMITED) {
            DelayQueues.addExit(channel, queue);
          }
        });
  }

  public void declareSuspects(Connection connection, String queue) throws IOException {
    String name = ServerNames.suspectsOf(queue);
    declare(
        connection,
        "the queue " + Text.quote(name),
        channel -> Channels.declareDurable(channel, name, QuorumArguments.ofInternalQueue()));
  }

  static void bind(Channel channel, String serverName, Binding binding) throws IOException {
    channel.queueBind(serverName, binding.exchange(), binding.key(), argumentsOf(binding));
  }

  public static Map<String, Object> argumentsOf(Binding binding) {
    Map<String, Object> arguments = new HashMap<>(binding.headers());
    if (!arguments.isEmpty()) {
      arguments.put("x-match", binding.matchAny() ? "any-with-x" : "all-with-x");
    }
    return arguments;
  }

  /**
   * Makes a queue that is missing, and fails on an exchange that is. Cheap after the first time.
   */
  public void require(Connection connection, Destination destination) throws IOException {
    String name = destination.name();
    if (present.contains(destination)) {
      return;
    }
    if (destination.isQueue()) {
      if (!temporaryNames.containsKey(name)) {
        restoreQueue(connection, name);
      }
    } else if (Channels.callIfFound(connection, channel -> channel.exchangeDeclarePassive(name))
        .isPresent()) {
      present.add(destination);
    } else {
      throw new UnknownExchangeException("There is no " + destination + " on RabbitMQ");
    }
  }

  /**
   * Makes a dead-letter queue if it is missing. If that has a TTL, it gets a dead-letter queue too.
   */
  public void requireDeadLetterQueue(Connection connection, String queue) throws IOException {
    Limits.checkName("name of the dead-letter queue", queue);
    if (!deadLetterQueues.contains(queue) && Channels.queueCounts(connection, queue).isEmpty()) {
      declareQueue(connection, queue);
      if (policy(queue).ttl() != null) {
        requireDeadLetterQueue(connection, policy(queue).deadLetterQueue(queue));
      }
    }
    deadLetterQueues.add(queue);
  }

  /** The queue is gone from RabbitMQ, and the next send makes it again. */
  public void forget(String queue) {
    present.remove(Destination.queue(queue));
    deadLetterQueues.remove(queue);
    queues.remove(queue);
    policies.remove(queue);
    totals.remove(queue);
  }

  /** This instance's counters for a queue. They are kept only for those in {@link #queues}. */
  public Totals totals(String queue) {
    return queues.contains(queue)
        ? totals.computeIfAbsent(queue, name -> new Totals())
        : new Totals();
  }

  private static void declare(Connection connection, String what, Declaration declaration)
      throws IOException {
    try {
      Channels.call(
          connection,
          channel -> {
            declaration.run(channel);
            return what;
          });
    } catch (IOException e) {
      String fix =
          switch (RabbitErrors.code(e)) {
            case AMQP.PRECONDITION_FAILED ->
                "RabbitMQ cannot change what exists. Use the settings that it was made with"
                    + " (exchange.type, ttl, max-length, dead-letter.*), choose another name, or"
                    + " empty it and delete it on RabbitMQ";
            case AMQP.ACCESS_REFUSED ->
                "Choose a name that does not begin with amq., and let the user configure, write and"
                    + " read it, warren.* and amq.default with rabbitmqctl set_permissions";
            default -> throw e;
          };
      throw new WarrenException(
          "RabbitMQ refused to declare %s (%s). %s".formatted(what, RabbitErrors.describe(e), fix));
    }
  }
}
