package io.warrenmq.runtime.rabbitmq.connection;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import io.warrenmq.WarrenException;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;

/** Opens channels, most of them for one call: RabbitMQ refuses a call by closing its channel. */
public final class Channels {
  public interface Call<T> {
    T run(Channel channel) throws IOException;
  }

  private Channels() {}

  public static Channel open(Connection connection) throws IOException {
    return connection
        .openChannel()
        .orElseThrow(() -> new WarrenException("RabbitMQ's channel_max allows no more channels"));
  }

  public static <T> T call(Connection connection, Call<T> call) throws IOException {
    Channel channel = open(connection);
    try {
      return call.run(channel);
    } finally {
      channel.abort();
    }
  }

  /** Empty if the call names a queue or an exchange that does not exist. */
  public static <T> Optional<T> callIfFound(Connection connection, Call<T> call)
      throws IOException {
    try {
      return Optional.of(call(connection, call));
    } catch (IOException e) {
      if (RabbitErrors.code(e) == AMQP.NOT_FOUND) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /** Declares a queue that survives a restart of RabbitMQ, and that any connection may use. */
  public static AMQP.Queue.DeclareOk declareDurable(
      Channel channel, String queue, Map<String, Object> arguments) throws IOException {
    return channel.queueDeclare(queue, true, false, false, arguments);
  }

  /** The messages that are ready in a queue, or 0 if there is no such queue. */
  public static int messageCount(Connection connection, String queue) throws IOException {
    return queueCounts(connection, queue).map(AMQP.Queue.DeclareOk::getMessageCount).orElse(0);
  }

  /** Empty if there is no such queue. */
  public static Optional<AMQP.Queue.DeclareOk> queueCounts(Connection connection, String queue)
      throws IOException {
    return callIfFound(connection, channel -> channel.queueDeclarePassive(queue));
  }
}
