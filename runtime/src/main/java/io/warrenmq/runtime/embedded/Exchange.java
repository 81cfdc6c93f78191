package io.warrenmq.runtime.embedded;

import io.warrenmq.runtime.backend.model.ExchangeType;
import io.warrenmq.runtime.backend.routing.BindingMatcher;
import io.warrenmq.runtime.embedded.records.ExchangeOptions;
import io.warrenmq.runtime.embedded.records.StoredBinding;
import org.jspecify.annotations.Nullable;

/** An exchange, its bindings, and the queue in which it holds messages until they are due. */
final class Exchange {
  final QueueState delayedMessages;
  final ExchangeType type;

  /** Null for one of the application's. */
  final @Nullable ExchangeOptions options;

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
  boolean needsAMatch() {
    return type != ExchangeType.FANOUT;
  }
}
