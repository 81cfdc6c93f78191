package io.warrenmq.runtime.embedded.topology;

import io.warrenmq.runtime.backend.model.ExchangeType;
import io.warrenmq.runtime.backend.routing.BindingMatcher;
import io.warrenmq.runtime.embedded.queue.QueueState;
import io.warrenmq.runtime.embedded.records.ExchangeOptions;
import io.warrenmq.runtime.embedded.records.StoredBinding;
import org.jspecify.annotations.Nullable;

/** An exchange, its bindings, and the queue in which it holds messages until they are due. */
public final class Exchange {
  public final QueueState delayedMessages;
  public final ExchangeType type;

  /** Null for one of the application's. */
  public final @Nullable ExchangeOptions options;

  final BindingMatcher toQueues;
  final BindingMatcher toExchanges;

  Exchange(QueueState delayedMessages, ExchangeType type, @Nullable ExchangeOptions options) {
    this.delayedMessages = delayedMessages;
    this.type = type;
    this.options = options;
    toQueues = BindingMatcher.of(type);
    toExchanges = BindingMatcher.of(type);
  }

  BindingMatcher matcherFor(StoredBinding link) {
    return link.target().isQueue() ? toQueues : toExchanges;
  }

  /** Only a fanout may have nobody to hear it. */
  public boolean needsAMatch() {
    return type != ExchangeType.FANOUT;
  }
}
