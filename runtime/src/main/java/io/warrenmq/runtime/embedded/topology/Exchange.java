package io.warrenmq.runtime.embedded.topology;

import io.warrenmq.runtime.backend.model.ExchangeType;
import io.warrenmq.runtime.backend.routing.BindingMatcher;
import io.warrenmq.runtime.embedded.queue.QueueState;
import io.warrenmq.runtime.embedded.records.ExchangeOptions;
import io.warrenmq.runtime.embedded.records.StoredBinding;
import org.jspecify.annotations.Nullable;

/** An exchange, the matchers of its bindings, and the queue of its delayed messages. */
public final class Exchange {
  public final QueueState delayedMessages;
  public final ExchangeType type;

  /** Null unless a listener's client declared the exchange. */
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

  BindingMatcher matcherFor(StoredBinding binding) {
    return binding.target().isQueue() ? toQueues : toExchanges;
  }

  /** Only a fanout exchange accepts a message that reaches no queue. */
  public boolean needsAMatch() {
    return type != ExchangeType.FANOUT;
  }
}
