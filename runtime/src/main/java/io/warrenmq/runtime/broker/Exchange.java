package io.warrenmq.runtime.broker;

import io.warrenmq.runtime.backend.ExchangeType;
import io.warrenmq.runtime.broker.records.ExchangeOptions;
import io.warrenmq.runtime.broker.records.Link;
import io.warrenmq.runtime.broker.routing.Router;
import org.jspecify.annotations.Nullable;

/** An exchange, its bindings, and the queue in which it holds messages until they are due. */
final class Exchange {
  final Queue holder;
  final ExchangeType type;

  /** Null for one of the application's. */
  final @Nullable ExchangeOptions options;

  final Router toQueues;
  final Router toExchanges;

  Exchange(Queue holder, ExchangeType type, @Nullable ExchangeOptions options) {
    this.holder = holder;
    this.type = type;
    this.options = options;
    toQueues = Router.of(type);
    toExchanges = Router.of(type);
  }

  Router routerFor(Link link) {
    return link.target().isQueue() ? toQueues : toExchanges;
  }

  /** Only a fanout may have nobody to hear it. */
  boolean needsAMatch() {
    return type != ExchangeType.FANOUT;
  }
}
