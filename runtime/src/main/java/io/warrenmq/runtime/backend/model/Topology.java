package io.warrenmq.runtime.backend.model;

import java.util.Map;
import java.util.Set;

/**
 * The durable queues, exchanges and bindings that an application's channels need.
 *
 * @param handlerQueues the queues that are named after a broadcast's handler, each with the stem
 *     that its name shares with those of the channel's other handlers
 */
public record Topology(
    Set<String> queues,
    Map<String, ExchangeType> exchanges,
    Set<Binding> bindings,
    Map<String, String> handlerQueues) {
  public Topology(Set<String> queues, Map<String, ExchangeType> exchanges, Set<Binding> bindings) {
    this(queues, exchanges, bindings, Map.of());
  }
}
