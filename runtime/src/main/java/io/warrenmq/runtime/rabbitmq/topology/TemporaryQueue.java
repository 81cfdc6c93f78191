package io.warrenmq.runtime.rabbitmq.topology;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import io.warrenmq.runtime.backend.model.Binding;
import io.warrenmq.runtime.backend.policy.QueuePolicy;
import io.warrenmq.runtime.rabbitmq.message.ServerNames;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A queue that lives as long as this instance: an exclusive one on RabbitMQ, which drops its oldest
 * message when full. It is made anew, and empty, with each new connection.
 */
public final class TemporaryQueue {
  private static final long DEFAULT_MAX_LENGTH = 10_000;

  private final String name;
  private final List<Binding> bindings;
  private final TopologyDeclarer declarer;
  private @Nullable Connection owner;

  public TemporaryQueue(String name, List<Binding> bindings, TopologyDeclarer declarer) {
    this.name = name;
    this.bindings = bindings;
    this.declarer = declarer;
  }

  public void declare(Connection connection, Channel channel) throws IOException {
    // RabbitMQ locks the old name until it notices that the last connection is gone.
    if (owner != null && !connection.equals(owner)) {
      declarer.temporaryNames().replace(name, ServerNames.newTemporaryQueue());
    }
    String serverName = declarer.serverName(name);
    QueuePolicy policy = declarer.policy(name).temporary(DEFAULT_MAX_LENGTH, QueuePolicy.UNLIMITED);
    Map<String, Object> arguments =
        QuorumArguments.withLimits(Map.of("x-queue-type", "classic"), policy);
    channel.queueDeclare(serverName, false, true, false, arguments);
    owner = connection;
    for (Binding binding : bindings) {
      TopologyDeclarer.bind(channel, serverName, binding);
    }
  }
}
