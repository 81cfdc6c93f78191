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
    for (var entry : plan.outgoing().entrySet()) {
      String channel = entry.getKey();
      Destination to = entry.getValue().destination();
      discovered
          .writers(channel)
          .map(DiscoveredEndpoints::signature)
          .forEach(method -> producers.add(new End(channel, method.label(), to)));
      if (discovered.emitters(channel).findAny().isPresent()) {
        producers.add(new End(channel, "", to));
      }
    }
    for (var entry : plan.incoming().entrySet()) {
      String channel = entry.getKey();
      IncomingSpec spec = entry.getValue();
      spec.queues().forEach(queue -> bindings.addAll(spec.bindings(queue)));
      for (HandlerSignature method : discovered.handlers(channel)) {
        consumers.add(new End(channel, method.label(), Destination.queue(spec.queueOf(method))));
      }
      if (discovered.isInjected(channel)) {
        consumers.add(new End(channel, "", streamSource(spec)));
      }
    }
    return new ChannelGraph(producers, consumers, plan.exchanges(), bindings);
  }

  /** Under a broadcast, a stream has no queue until someone subscribes to it. */
  private static Destination streamSource(IncomingSpec incomingSpec) {
    return incomingSpec.perReader() && !incomingSpec.patterns().isEmpty()
        ? Destination.exchange(incomingSpec.patterns().get(0).exchange())
        : Destination.queue(incomingSpec.queue());
  }
}
