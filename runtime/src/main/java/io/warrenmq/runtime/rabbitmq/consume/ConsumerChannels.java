package io.warrenmq.runtime.rabbitmq.consume;

import com.rabbitmq.client.Connection;
import io.warrenmq.runtime.rabbitmq.connection.Channels;
import io.warrenmq.runtime.rabbitmq.connection.ReconnectingConnection;
import io.warrenmq.runtime.rabbitmq.message.StateHeaders;
import io.warrenmq.runtime.support.FatalError;
import java.io.IOException;

/** Opens consumer channels, which share one budget of heap. */
public final class ConsumerChannels {
  /** A handler needs several times a message's size to decode it. */
  private static final int HEAP_SHARES = 8;

  private final PrefetchBudget budget =
      new PrefetchBudget(Runtime.getRuntime().maxMemory() / HEAP_SHARES);
  private final StateHeaders stateHeaders;
  private final FatalError fatal;

  public ConsumerChannels(StateHeaders stateHeaders, FatalError fatal) {
    this.stateHeaders = stateHeaders;
    this.fatal = fatal;
  }

  /** Only for the connection's thread. */
  public ConsumerChannel open(ReconnectingConnection connectionThread, Connection connection)
      throws IOException {
    return new ConsumerChannel(
        Channels.open(connection), connectionThread, stateHeaders, budget, fatal);
  }
}
