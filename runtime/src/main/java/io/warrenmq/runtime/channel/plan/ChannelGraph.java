package io.warrenmq.runtime.channel.plan;

import io.warrenmq.runtime.backend.model.Binding;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.ExchangeType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** How the application's code is joined to queues and exchanges, for the Dev UI to draw. */
public record ChannelGraph(
    List<End> producers,
    List<End> consumers,
    Map<String, ExchangeType> exchanges,
    List<Binding> bindings) {

  /** The method is empty for an injected emitter or stream. */
  public record End(String channel, String method, Destination destination) {}

  public static ChannelGraph of(ChannelPlan plan, DiscoveredEndpoints discovered) {
    List<End> producers = new ArrayList<>();
    List<End> consumers = new ArrayList<>();
    List<Binding> bindings = new ArrayList<>();
    plan.outgoing()
        .forEach(
            (channel, outgoingSpec) -> {
              discovered
                  .writers(channel)
                  .map(DiscoveredEndpoints::signature)
                  .forEach(
                      it ->
                          producers.add(new End(channel, it.label(), outgoingSpec.destination())));
              if (discovered.emitters(channel).findAny().isPresent()) {
                producers.add(new End(channel, "", outgoingSpec.destination()));
              }
            });
    plan.incoming()
        .forEach(
            (channel, incomingSpec) -> {
              incomingSpec.queues().forEach(queue -> bindings.addAll(incomingSpec.bindings(queue)));
              discovered
                  .readers(channel)
                  .map(DiscoveredEndpoints::signature)
                  .map(
                      it ->
                          new End(channel, it.label(), Destination.queue(incomingSpec.queueOf(it))))
                  .forEach(consumers::add);
              if (discovered.isInjected(channel)) {
                consumers.add(new End(channel, "", streamSource(incomingSpec)));
              }
            });
    return new ChannelGraph(producers, consumers, plan.exchanges(), bindings);
  }

  /** Under a broadcast, a stream has no queue until someone subscribes to it. */
  private static Destination streamSource(IncomingSpec incomingSpec) {
    return incomingSpec.perReader() && !incomingSpec.patterns().isEmpty()
        ? Destination.exchange(incomingSpec.patterns().get(0).exchange())
        : Destination.queue(incomingSpec.queue());
  }
}
