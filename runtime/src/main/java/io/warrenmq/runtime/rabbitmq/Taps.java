package io.warrenmq.runtime.rabbitmq;

import com.rabbitmq.client.Connection;
import io.warrenmq.runtime.support.FatalError;
import java.io.IOException;

/** Opens taps, which share one budget of heap. */
final class Taps {
  /** A handler needs several times a message's size to decode it. */
  private static final int HEAP_SHARES = 8;

  private final PrefetchBudget budget =
      new PrefetchBudget(Runtime.getRuntime().maxMemory() / HEAP_SHARES);
  private final WireFormat format;
  private final FatalError fatal;

  Taps(WireFormat format, FatalError fatal) {
    this.format = format;
    this.fatal = fatal;
  }

  /** For the link's own thread. */
  Tap open(Link link, Connection connection) throws IOException {
    return new Tap(Catalog.newChannel(connection), link, format, budget, fatal);
  }
}
