package io.warrenmq.runtime.broker;

import io.warrenmq.runtime.backend.ExchangeType;
import io.warrenmq.runtime.broker.routing.Router;

/** An exchange, its bindings, and the queue in which it holds messages until they are due. */
final class Exchange {
  final Queue holder;
  final ExchangeType type;
  final Router router;

  Exchange(Queue holder, ExchangeType type) {
    this.holder = holder;
    this.type = type;
    router = Router.of(type);
  }

  /** Only a fanout may have nobody to hear it. */
  boolean needsAMatch() {
    return type != ExchangeType.FANOUT;
  }
}
