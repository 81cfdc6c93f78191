package io.warrenmq.runtime.rabbitmq;

import com.rabbitmq.client.Connection;
import io.warrenmq.runtime.support.FatalError;
import java.io.IOException;

/** Opens taps, which share one budget of heap. */
final class ConsumerChannels {
  /** A handler needs several times a message's size to decode it. */
  private static final int HEAP_SHARES = 8;

  private final PrefetchBudget budget =
      new PrefetchBudget(Runtime.getRuntime().maxMemory() / HEAP_SHARES);
  private final StateHeaders format;
  private final FatalError fatal;

  ConsumerChannels(StateHeaders format, FatalError fatal) {
    this.format = format;
    this.fatal = fatal;
  }

  /** For the link's own thread. */
  ConsumerChannel open(ReconnectingConnection link, Connection connection) throws IOException {
    return new ConsumerChannel(
        TopologyDeclarer.newChannel(connection), link, format, budget, fatal);
  }
}
