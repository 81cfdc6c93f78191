package io.warrenmq.runtime.rabbitmq.consume;

import io.warrenmq.runtime.rabbitmq.connection.Channels;
import io.warrenmq.runtime.rabbitmq.connection.ReconnectingConnection;
import io.warrenmq.runtime.rabbitmq.message.StateHeaders;
import io.warrenmq.runtime.support.FatalError;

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

  /** Only the given connection's thread may run the result. */
  public ReconnectingConnection.Call<ConsumerChannel> openerFor(
      ReconnectingConnection connectionThread) {
    return connection ->
        new ConsumerChannel(
            Channels.open(connection), connectionThread, stateHeaders, budget, fatal);
  }
}
