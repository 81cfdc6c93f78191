package io.warrenmq.runtime.backend;

import java.util.Map;
import java.util.Set;

/** The durable queues, exchanges and bindings that an application's channels need. */
public record Topology(
    Set<String> queues, Map<String, ExchangeType> exchanges, Set<Binding> bindings) {}
