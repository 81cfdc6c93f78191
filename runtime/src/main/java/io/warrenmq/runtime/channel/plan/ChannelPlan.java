package io.warrenmq.runtime.channel.plan;

import io.warrenmq.runtime.backend.model.Binding;
import io.warrenmq.runtime.backend.model.ExchangeType;
import io.warrenmq.runtime.backend.model.Topology;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * Where each channel goes in this run.
 *
 * @param inMemory the channels that SmallRye joins in memory
 * @param fedByWarren the channels that read a queue, and those in memory that lie behind them.
 *     Warren runs such a chain itself, since in SmallRye a failure in it would cancel the queue's
 *     consumer.
 * @param metadataHonoured the channels from which a message can reach Warren, or the in-memory
 *     connector that stands in for it in tests, and those that the application never sends to
 * @param ownKeys the settings that SmallRye must not see
 */
public record ChannelPlan(
    Map<String, IncomingSpec> incoming,
    Map<String, OutgoingSpec> outgoing,
    Map<String, ExchangeType> exchanges,
    Set<String> inMemory,
    Set<String> fedByWarren,
    Set<String> metadataHonoured,
    Set<String> ownKeys) {

  public boolean isEmpty() {
    return incoming.isEmpty() && outgoing.isEmpty();
  }

  public Set<String> channels() {
    Set<String> channels = new TreeSet<>(incoming.keySet());
    channels.addAll(outgoing.keySet());
    return channels;
  }

  public Topology topology() {
    Set<String> queues = new TreeSet<>();
    Set<Binding> bindings = new LinkedHashSet<>();
    Map<String, String> handlerQueues = new HashMap<>();
    for (IncomingSpec incomingSpec : incoming.values()) {
      if (!incomingSpec.temporary()) {
        queues.addAll(incomingSpec.queues());
        incomingSpec.queues().forEach(queue -> bindings.addAll(incomingSpec.bindings(queue)));
        if (incomingSpec.perReader()) {
          incomingSpec.queues().forEach(queue -> handlerQueues.put(queue, incomingSpec.queue()));
        }
      }
    }
    outgoing.values().stream()
        .filter(outgoingSpec -> outgoingSpec.destination().isQueue())
        .forEach(outgoingSpec -> queues.add(outgoingSpec.destination().name()));
    return new Topology(queues, exchanges, bindings, handlerQueues);
  }
}
