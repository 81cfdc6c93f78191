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

  public static ChannelGraph of(ChannelPlan plan, DiscoveredEndpoints components) {
    List<End> producers = new ArrayList<>();
    List<End> consumers = new ArrayList<>();
    List<Binding> bindings = new ArrayList<>();
    plan.routes()
        .forEach(
            (channel, route) -> {
              components
                  .writers(channel)
                  .map(DiscoveredEndpoints::signature)
                  .forEach(it -> producers.add(new End(channel, it.label(), route.destination())));
              if (components.emitters(channel).findAny().isPresent()) {
                producers.add(new End(channel, "", route.destination()));
              }
            });
    plan.intakes()
        .forEach(
            (channel, intake) -> {
              intake.queues().forEach(queue -> bindings.addAll(intake.bindings(queue)));
              components
                  .readers(channel)
                  .map(DiscoveredEndpoints::signature)
                  .map(it -> new End(channel, it.label(), Destination.queue(intake.queueOf(it))))
                  .forEach(consumers::add);
              if (components.isInjected(channel)) {
                consumers.add(new End(channel, "", streamSource(intake)));
              }
            });
    return new ChannelGraph(producers, consumers, plan.exchanges(), bindings);
  }

  /** Under a broadcast, a stream has no queue until someone subscribes to it. */
  private static Destination streamSource(IncomingSpec intake) {
    return intake.perReader() && !intake.patterns().isEmpty()
        ? Destination.exchange(intake.patterns().get(0).exchange())
        : Destination.queue(intake.queue());
  }
}
