package io.warrenmq.runtime.channel.plan;

import static io.warrenmq.runtime.channel.attributes.Direction.INCOMING;
import static io.warrenmq.runtime.channel.attributes.Direction.OUTGOING;

import io.warrenmq.runtime.backend.model.ExchangeType;
import io.warrenmq.runtime.channel.attributes.AttributeValue;
import io.warrenmq.runtime.channel.attributes.ChannelSettings;
import io.warrenmq.runtime.channel.attributes.Direction;
import io.warrenmq.runtime.config.check.ConfigErrors;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.eclipse.microprofile.config.Config;

/** Decides which sides of which channels are Warren's, and refuses settings that fit none. */
public final class ChannelPlanner {
  private final OwnedChannels owned;
  private final DiscoveredEndpoints discovered;
  private final Set<String> channels;
  private final ChannelSettings settings;
  private final ConfigErrors errors = ConfigErrors.ofChannels();

  public ChannelPlanner(OwnedChannels owned, DiscoveredEndpoints discovered, Config config) {
    this.owned = owned;
    this.discovered = discovered;
    this.channels = discovered.channels();
    this.settings = new ChannelSettings(config, channels);
  }

  public ChannelPlan plan() {
    List<ChannelSpecBuilder> builders = new ArrayList<>();
    Set<String> inMemory = new TreeSet<>();
    Set<String> ownKeys = new HashSet<>();
    for (String channel : channels) {
      OwnedChannels.checkListing(channel, owned.listed(), settings, errors);
      settings.checkConnectorNames(channel, errors);
      checkInMemoryConnector(channel);
      for (Direction direction : Direction.values()) {
        if (!settings.isForeign(direction, channel) && checkAttributes(direction, channel)) {
          ownKeys.addAll(settings.keys(direction, channel));
        }
      }
      if (isWarrens(INCOMING, channel) || isWarrens(OUTGOING, channel)) {
        builders.add(new ChannelSpecBuilder(channel, discovered, settings, errors));
        checkCase(channel);
      } else if (isJoinedInMemory(channel)) {
        inMemory.add(channel);
      }
    }
    checkConnectorWide();
    checkUnknownChannels();
    settings.hidden().forEach(errors::add);
    if (owned.byDefault()) {
      settings.misspelt().forEach(errors::add);
    }

    Map<String, ExchangeType> exchanges = exchanges(builders);
    Map<String, IncomingSpec> incoming = new TreeMap<>();
    Map<String, OutgoingSpec> outgoing = new TreeMap<>();
    for (ChannelSpecBuilder builder : builders) {
      String channel = builder.channel();
      if (isWarrens(OUTGOING, channel)) {
        outgoing.put(channel, builder.outgoingSpec());
      }
      if (isWarrens(INCOMING, channel)) {
        IncomingSpec incomingSpec = builder.incomingSpec(exchanges);
        incoming.put(channel, incomingSpec);
        checkInjected(channel, incomingSpec);
      }
    }
    Set<String> fed = fedBy(incoming.keySet(), inMemory);
    fed.forEach(channel -> discovered.handlers(channel).forEach(it -> it.checkAck(errors)));
    errors.throwIfAny();
    return new ChannelPlan(
        incoming, outgoing, exchanges, inMemory, fed, metadataHonoured(), ownKeys);
  }

  private boolean isClaimed(String channel) {
    return owned.claimed().contains(channel) || settings.optsIn(channel);
  }

  private boolean isWarrens(Direction direction, String channel) {
    return isClaimed(channel) && hasLocalSide(direction, channel);
  }

  private boolean isJoinedInMemory(String channel) {
    return hasLocalSide(INCOMING, channel) && hasLocalSide(OUTGOING, channel);
  }

  /** Whether the code has this side of the channel, and no other connector takes it. */
  private boolean hasLocalSide(Direction direction, String channel) {
    return discovered.has(direction, channel) && !settings.isForeign(direction, channel);
  }

  /**
   * Checks the attributes of a side that names no other connector. False if they are not Warren's.
   */
  private boolean checkAttributes(Direction direction, String channel) {
    Map<String, AttributeValue> attributes = settings.of(direction, channel);
    AttributeValue connector = attributes.get("connector");
    boolean named = connector != null && ChannelSettings.isWarren(connector);
    if (!named && !isClaimed(channel) && !owned.byDefault()) {
      return false;
    }
    attributes.forEach(
        (attribute, setting) -> {
          // The Kafka extension gives defaults to the channels of every connector.
          if (!attribute.equals("connector") && !setting.isDefault()) {
            checkAttribute(direction, channel, attribute, setting);
          }
        });
    return true;
  }

  private void checkAttribute(
      Direction direction, String channel, String attribute, AttributeValue setting) {
    if (!isClaimed(channel)) {
      errors.add(
          "%s is set, but the channel '%s' stays in memory. Remove it, or set %s=warren"
              .formatted(setting.key(), channel, direction.key(channel, "connector")));
    } else if (setting.unresolved()) {
      errors.add(setting.key() + " holds an expression that has no value");
    } else if (!direction.reads(attribute) && !direction.other().reads(attribute)) {
      errors.add(
          ("%s is no attribute of a Warren channel, which has %s%s. Retries, dead letters and"
                  + " limits are set under quarkus.warren.queues")
              .formatted(
                  setting.key(),
                  String.join(", ", direction.attributes()),
                  direction == INCOMING ? " and " + Direction.MATCH_HEADERS + "<name>" : ""));
    } else if (!direction.reads(attribute) || !discovered.has(direction, channel)) {
      errors.add(
          direction.other().reads(attribute) && discovered.has(direction.other(), channel)
              ? "%s is on the wrong side; set %s"
                  .formatted(setting.key(), direction.other().key(channel, attribute))
              : "%s has no effect, since the application lacks the side of '%s' that reads it"
                  .formatted(setting.key(), channel));
    }
  }

  private void checkConnectorWide() {
    for (var entry : settings.connectorWide().entrySet()) {
      if (!INCOMING.reads(entry.getKey()) && !OUTGOING.reads(entry.getKey())) {
        errors.add(entry.getValue().key() + " is no attribute of a Warren channel");
      }
    }
  }

  /** Refuses settings for channels that the code lacks, unless they name another connector. */
  private void checkUnknownChannels() {
    List<String> foreign =
        settings.ofUnknownChannels().stream()
            .filter(it -> it.key().endsWith(".connector") && !ChannelSettings.isWarren(it))
            .map(it -> it.key().replaceFirst("connector$", ""))
            .toList();
    for (AttributeValue setting : settings.ofUnknownChannels()) {
      if ((owned.byDefault() || ChannelSettings.isWarren(setting))
          && foreign.stream().noneMatch(setting.key()::startsWith)) {
        errors.add(
            "%s names no channel of this application, which has %s"
                .formatted(setting.key(), channels));
      }
    }
  }

  /** SmallRye refuses this too, but its advice to rename one side would break the application. */
  private void checkInMemoryConnector(String channel) {
    if (settings.usesInMemoryConnector(INCOMING, channel)
        && settings.usesInMemoryConnector(OUTGOING, channel)) {
      errors.add(
          ("Both sides of the channel '%s' are on InMemoryConnector, which SmallRye does not allow."
                  + " Switch only the outgoing side and reach the handler with Warren's send, or"
                  + " switch neither and skip delays with TestClock")
              .formatted(channel));
    }
  }

  /** SmallRye joins channels whose names differ only in case, but they would be two queues. */
  private void checkCase(String channel) {
    if (discovered.has(INCOMING, channel)) {
      return;
    }
    for (String other : channels) {
      if (other.equalsIgnoreCase(channel) && !discovered.has(OUTGOING, other)) {
        errors.add(
            "The channels '%s' and '%s' differ only in letter case; spell them alike"
                .formatted(channel, other));
      }
    }
  }

  private void checkInjected(String channel, IncomingSpec incomingSpec) {
    if (owned.injectedAsPayloads().contains(channel)
        && !incomingSpec.perReader()
        && !incomingSpec.temporary()) {
      OwnedChannels.refuseInjectedPayloads("An injected stream", channel, errors);
    }
  }

  /** The type of each exchange. One that a channel sets applies to every channel that uses it. */
  private Map<String, ExchangeType> exchanges(List<ChannelSpecBuilder> builders) {
    Map<String, ChannelSpecBuilder.ExchangeUse> deciding = new TreeMap<>();
    for (ChannelSpecBuilder builder : builders) {
      for (Direction direction : Direction.values()) {
        builder
            .exchangeUse(direction)
            .ifPresent(use -> deciding.merge(use.name(), use, this::decide));
      }
    }
    Map<String, ExchangeType> types = new TreeMap<>();
    deciding.forEach((name, use) -> types.put(name, use.type()));
    return types;
  }

  private ChannelSpecBuilder.ExchangeUse decide(
      ChannelSpecBuilder.ExchangeUse one, ChannelSpecBuilder.ExchangeUse other) {
    if (one.stated() != null && other.stated() != null && one.type() != other.type()) {
      errors.add(
          "%s contradicts %s, since both mean the exchange '%s'"
              .formatted(one.stated(), other.stated(), one.name()));
    }
    boolean otherWins =
        one.stated() == null && (other.stated() != null || other.type() == ExchangeType.FANOUT);
    return otherWins ? other : one;
  }

  private Set<String> fedBy(Set<String> incoming, Set<String> inMemory) {
    Set<String> fed = new HashSet<>(incoming);
    Deque<String> unvisited = new ArrayDeque<>(fed);
    while (!unvisited.isEmpty()) {
      DiscoveredEndpoints.outgoings(discovered.readers(unvisited.remove()))
          .filter(next -> inMemory.contains(next) && fed.add(next))
          .forEach(unvisited::add);
    }
    return fed;
  }

  private Set<String> metadataHonoured() {
    Set<String> honoured = new HashSet<>();
    for (String channel : channels) {
      if (isWarrens(OUTGOING, channel)
          || !discovered.has(OUTGOING, channel)
          || settings.usesInMemoryConnector(OUTGOING, channel)
          || settings.usesInMemoryConnector(INCOMING, channel)) {
        honoured.add(channel);
      }
    }
    int before;
    do {
      before = honoured.size();
      for (String channel : channels) {
        if (isJoinedInMemory(channel)
            && DiscoveredEndpoints.outgoings(
                    discovered.readers(channel).filter(DiscoveredEndpoints::passesMetadataOn))
                .anyMatch(honoured::contains)) {
          honoured.add(channel);
        }
      }
    } while (honoured.size() > before);
    return honoured;
  }
}
