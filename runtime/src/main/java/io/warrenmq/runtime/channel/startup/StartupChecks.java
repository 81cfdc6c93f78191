package io.warrenmq.runtime.channel.startup;

import io.smallrye.reactive.messaging.ChannelRegistry;
import io.warrenmq.runtime.channel.attributes.Direction;
import io.warrenmq.runtime.channel.plan.ChannelPlan;
import io.warrenmq.runtime.channel.plan.DiscoveredEndpoints;
import io.warrenmq.runtime.channel.plan.HandlerSignature;
import io.warrenmq.runtime.channel.plan.OwnedChannels;
import io.warrenmq.runtime.codec.PayloadCodec;
import io.warrenmq.runtime.config.QueueKeys;
import io.warrenmq.runtime.config.WarrenConfig;
import io.warrenmq.runtime.config.check.ConfigErrors;
import io.warrenmq.runtime.support.Text;
import java.lang.reflect.Type;
import java.util.HashSet;
import java.util.Set;

/** The checks that need the running application's mapper, settings or registry. */
public final class StartupChecks {
  private StartupChecks() {}

  /**
   * Refuses payload types that cannot be read. The build cannot tell that of a customized mapper.
   */
  public static void payloadTypes(
      ChannelPlan plan, DiscoveredEndpoints discovered, PayloadCodec codec) {
    ConfigErrors errors = ConfigErrors.ofChannels();
    for (String channel : plan.incoming().keySet()) {
      for (HandlerSignature method : discovered.handlers(channel)) {
        HandlerSignature.abstractClassesIn(method.payloadType())
            .filter(codec::lacksConcreteType)
            .forEach(type -> HandlerSignature.refuseAbstract(method.name(), type, errors));
        nothingIsLost(method.name(), method.payloadType(), codec, errors);
      }
    }
    errors.throwIfAny();
  }

  /**
   * Refuses a payload with a property that JSON would lose. The build checks this too, if it can.
   */
  public static void nothingIsLost(
      String owner, Type payload, PayloadCodec codec, ConfigErrors errors) {
    for (String field : codec.lostProperties(payload)) {
      errors.add(
          ("%s would never get the value of %s, which Jackson does not write under the name by which"
                  + " it reads it. In Kotlin, add com.fasterxml.jackson.module:jackson-module-kotlin;"
                  + " in Java, put the same @JsonProperty on its getter and its constructor parameter")
              .formatted(owner, field));
    }
  }

  /** Refuses a queue policy for a channel in memory: its author expects storage and retries. */
  public static void noPolicyIsIgnored(
      ChannelPlan plan, DiscoveredEndpoints discovered, OwnedChannels owned, WarrenConfig config) {
    Set<String> usedOtherwise = new HashSet<>(plan.topology().queues());
    config.runTimeQueues().ifPresent(names -> names.forEach(it -> usedOtherwise.add(it.strip())));
    ConfigErrors errors = ConfigErrors.ofChannels();
    for (String channel : plan.inMemory()) {
      discovered.queuesIfDurable(channel).stream()
          .filter(queue -> !owned.isListed(channel) && !usedOtherwise.contains(queue))
          .flatMap(queue -> QueueKeys.entriesFor(queue).stream())
          .filter(config.queues()::containsKey)
          .forEach(
              entry ->
                  errors.add(
                      ("%s is set, but the channel %s would run in memory, where nothing is stored or"
                              + " retried. Set %s=warren to make it durable, or list it in %s")
                          .formatted(
                              QueueKeys.keyOf(entry, "*"),
                              Text.quote(channel),
                              Direction.INCOMING.key(channel, "connector"),
                              OwnedChannels.LIST)));
    }
    errors.throwIfAny();
  }

  /**
   * Warren's channels are unknown to SmallRye's registry. A stream there under such a name would
   * pass the broker by, or reach nobody.
   */
  public static void nothingBypassesTheBroker(
      ChannelPlan plan, DiscoveredEndpoints discovered, ChannelRegistry registry) {
    ConfigErrors errors = ConfigErrors.ofChannels();
    for (String channel : plan.channels()) {
      boolean shared =
          discovered.has(Direction.INCOMING, channel) != plan.incoming().containsKey(channel)
              || discovered.has(Direction.OUTGOING, channel)
                  != plan.outgoing().containsKey(channel);
      if (!shared
          && !(registry.getPublishers(channel).isEmpty()
              && registry.getSubscribers(channel).isEmpty())) {
        errors.add(
            ("Channel '%s' is Warren's, but a stream that does not pass through the broker is"
                    + " registered under its name. Rename one, or list the channel in %s")
                .formatted(channel, OwnedChannels.LIST));
      }
    }
    errors.throwIfAny();
  }
}
