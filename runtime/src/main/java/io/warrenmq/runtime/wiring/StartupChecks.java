package io.warrenmq.runtime.wiring;

import io.smallrye.reactive.messaging.ChannelRegistry;
import io.warrenmq.runtime.backend.PayloadCodec;

/** The checks that need the running application's mapper or registry. */
final class StartupChecks {
  private StartupChecks() {}

  /** The build cannot tell what a customized mapper can read. */
  static void payloadTypes(Plan plan, Components components, PayloadCodec codec) {
    Faults faults = new Faults();
    plan.intakes().keySet().stream()
        .flatMap(components::readers)
        .map(Components::signature)
        .forEach(
            method ->
                Signature.abstractClassesIn(method.payloadType())
                    .filter(codec::cannotMake)
                    .forEach(type -> Signature.refuseAbstract(method.name(), type, faults)));
    faults.throwIfAny();
  }

  /**
   * Warren's channels are unknown to SmallRye's registry. A stream there under such a name would
   * pass the broker by, or reach nobody.
   */
  static void nothingBypassesTheBroker(Plan plan, Components components, ChannelRegistry registry) {
    Faults faults = new Faults();
    for (String channel : plan.channels()) {
      boolean shared =
          components.has(Side.INCOMING, channel) != plan.intakes().containsKey(channel)
              || components.has(Side.OUTGOING, channel) != plan.routes().containsKey(channel);
      if (!shared
          && !(registry.getPublishers(channel).isEmpty()
              && registry.getSubscribers(channel).isEmpty())) {
        faults.add(
            ("Channel '%s' is Warren's, but a stream that does not pass through the broker is"
                    + " registered under its name. Rename one, or list the channel in %s")
                .formatted(channel, Claims.LIST));
      }
    }
    faults.throwIfAny();
  }
}
