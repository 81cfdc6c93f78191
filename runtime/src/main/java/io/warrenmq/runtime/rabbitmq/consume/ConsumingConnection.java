package io.warrenmq.runtime.rabbitmq.consume;

import com.rabbitmq.client.Connection;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.rabbitmq.connection.Channels;
import io.warrenmq.runtime.rabbitmq.connection.RabbitSettings;
import io.warrenmq.runtime.rabbitmq.connection.ReconnectingConnection;
import io.warrenmq.runtime.support.FatalError;
import java.io.IOException;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs every {@link ReconnectingConsumer} on the consuming connection. */
public final class ConsumingConnection implements ReconnectingConnection.Work {
  private final ReconnectingConnection.Call<ConsumerChannel> newChannel;
  private final FatalError fatal;
  private final ReconnectingConnection connectionThread;
  private final Set<ReconnectingConsumer> consumers = new CopyOnWriteArraySet<>();

  public ConsumingConnection(RabbitSettings settings, ConsumerChannels channels, FatalError fatal) {
    this.fatal = fatal;
    this.connectionThread = new ReconnectingConnection("consuming", settings, fatal, this);
    this.newChannel = channels.openerFor(connectionThread);
  }

  public ReconnectingConnection connectionThread() {
    return connectionThread;
  }

  public void add(ReconnectingConsumer consumer) {
    consumers.add(consumer);
    connectionThread.wake();
  }

  /** As {@link #add}, but fails if the consumer's first try to open its channel does. */
  public CompletableFuture<Void> open(ReconnectingConsumer consumer) {
    consumers.add(consumer);
    return connectionThread.execute(
        connection -> {
          consumer.runOnce(connection, newChannel);
          if (consumer.problem() != null) {
            throw new WarrenException("Warren " + consumer.problem());
          }
        });
  }

  /** Also deletes the consumer's exclusive queue, which only this connection may do. */
  public CompletableFuture<Void> remove(ReconnectingConsumer consumer, String exclusiveQueue) {
    consumers.remove(consumer);
    return connectionThread.execute(
        connection -> {
          consumer.closeChannel();
          Channels.call(connection, channel -> channel.queueDelete(exclusiveQueue));
        });
  }

  public @Nullable String problem() {
    return Stream.concat(
            Stream.of(connectionThread.problem()),
            consumers.stream().map(ReconnectingConsumer::problem))
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  @Override
  public void runOnce(Connection connection) {
    for (ReconnectingConsumer consumer : consumers) {
      if (fatal.isRecorded() && !consumer.outlivesFatalError()) {
        consumer.closeChannel(); // Returns its fetched messages, for other instances.
      } else {
        consumer.runOnce(connection, newChannel);
      }
    }
  }

  /** Frees the heap and the spool files, which would else be held until the next connection. */
  @Override
  public void disconnected() {
    consumers.forEach(ReconnectingConsumer::discardChannel);
  }

  @Override
  public void finish(Connection connection) throws IOException {
    consumers.forEach(ReconnectingConsumer::closeChannel);
    for (ReconnectingConsumer consumer : consumers) {
      consumer.finish(connection);
    }
  }
}
