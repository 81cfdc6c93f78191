package io.warrenmq.runtime.channel.plan;

import static io.warrenmq.runtime.channel.attributes.Direction.INCOMING;
import static io.warrenmq.runtime.channel.attributes.Direction.OUTGOING;

import io.warrenmq.runtime.backend.model.ExchangeType;
import io.warrenmq.runtime.channel.attributes.AttributeValue;
import io.warrenmq.runtime.channel.attributes.ChannelSettings;
import io.warrenmq.runtime.channel.attributes.Direction;
import io.warrenmq.runtime.channel.attributes.Faults;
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
  private final OwnedChannels claims;
  private final DiscoveredEndpoints components;
  private final Set<String> channels;
  private final ChannelSettings settings;
  private final Faults faults = new Faults();

  public ChannelPlanner(OwnedChannels claims, DiscoveredEndpoints components, Config config) {
    this.claims = claims;
    this.components = components;
    this.channels = components.channels();
    this.settings = new ChannelSettings(config, channels);
  }

  public ChannelPlan plan() {
    List<ChannelSpecBuilder> designs = new ArrayList<>();
    Set<String> inMemory = new TreeSet<>();
    Set<String> ownKeys = new HashSet<>();
    for (String channel : channels) {
      OwnedChannels.checkListing(channel, claims.listed(), settings, faults);
      settings.checkConnectorNames(channel, faults);
      checkStandIns(channel);
      for (Direction side : Direction.values()) {
        if (!settings.isForeign(side, channel) && checkAttributes(side, channel)) {
          ownKeys.addAll(settings.keys(side, channel));
        }
      }
      if (isWarrens(INCOMING, channel) || isWarrens(OUTGOING, channel)) {
        designs.add(new ChannelSpecBuilder(channel, components, settings, faults));
        checkCase(channel);
      } else if (isJoinedInMemory(channel)) {
        inMemory.add(channel);
      }
    }
    checkConnectorWide();
    checkStrays();
    settings.hidden().forEach(faults::add);

    Map<String, ExchangeType> exchanges = exchanges(designs);
    Map<String, IncomingSpec> intakes = new TreeMap<>();
    Map<String, OutgoingSpec> routes = new TreeMap<>();
    for (ChannelSpecBuilder design : designs) {
      String channel = design.channel();
      if (isWarrens(OUTGOING, channel)) {
        routes.put(channel, design.route());
      }
      if (isWarrens(INCOMING, channel)) {
        IncomingSpec intake = design.intake(exchanges);
        intakes.put(channel, intake);
        checkInjected(channel, intake);
      }
    }
    Set<String> fed = fedBy(intakes.keySet(), inMemory);
    fed.stream()
        .flatMap(components::readers)
        .forEach(method -> DiscoveredEndpoints.signature(method).checkAck(faults));
    faults.throwIfAny();
    return new ChannelPlan(intakes, routes, exchanges, inMemory, fed, metadataHonoured(), ownKeys);
  }

  private boolean isClaimed(String channel) {
    return claims.claimed().contains(channel) || settings.optsIn(channel);
  }

  private boolean isWarrens(Direction side, String channel) {
    return isClaimed(channel)
        && components.has(side, channel)
        && !settings.isForeign(side, channel);
  }

  private boolean isJoinedInMemory(String channel) {
    return List.of(INCOMING, OUTGOING).stream()
        .allMatch(side -> components.has(side, channel) && !settings.isForeign(side, channel));
  }

  /** Checks a side that no other connector has, and tells whether Warren answers for it. */
  private boolean checkAttributes(Direction side, String channel) {
    Map<String, AttributeValue> attributes = settings.of(side, channel);
    AttributeValue connector = attributes.get("connector");
    boolean named = connector != null && ChannelSettings.isWarren(connector);
    if (!named && !isClaimed(channel) && !claims.byDefault()) {
      return false;
    }
    attributes.forEach(
        (attribute, setting) -> {
          // The Kafka extension gives defaults to the channels of every connector.
          if (!attribute.equals("connector") && !setting.isDefault()) {
            checkAttribute(side, channel, attribute, setting);
          }
        });
    return true;
  }

  private void checkAttribute(
      Direction side, String channel, String attribute, AttributeValue setting) {
    if (!isClaimed(channel)) {
      faults.add(
          "%s is set, but the channel '%s' stays in memory. Remove it, or set %s=warren"
              .formatted(setting.key(), channel, side.key(channel, "connector")));
    } else if (setting.unresolved()) {
      faults.add(setting.key() + " holds an expression that has no value");
    } else if (!side.reads(attribute) && !side.other().reads(attribute)) {
      faults.add(
          ("%s is no attribute of a Warren channel, which has %s%s. Retries, dead letters and"
                  + " limits are set under quarkus.warren.queues")
              .formatted(
                  setting.key(),
                  String.join(", ", side.attributes()),
                  side == INCOMING ? " and " + Direction.MATCH_HEADERS + "<name>" : ""));
    } else if (!side.reads(attribute) || !components.has(side, channel)) {
      faults.add(
          side.other().reads(attribute) && components.has(side.other(), channel)
              ? "%s is on the wrong side; set %s"
                  .formatted(setting.key(), side.other().key(channel, attribute))
              : "%s has no effect, since the application lacks the side of '%s' that reads it"
                  .formatted(setting.key(), channel));
    }
  }

  private void checkConnectorWide() {
    settings
        .connectorWide()
        .forEach(
            (attribute, setting) -> {
              if (!INCOMING.reads(attribute) && !OUTGOING.reads(attribute)) {
                faults.add(setting.key() + " is no attribute of a Warren channel");
              }
            });
  }

  /** Another connector may run a channel that no method or field names. */
  private void checkStrays() {
    List<String> foreign =
        settings.strays().stream()
            .filter(it -> it.key().endsWith(".connector") && !ChannelSettings.isWarren(it))
            .map(it -> it.key().replaceFirst("connector$", ""))
            .toList();
    for (AttributeValue stray : settings.strays()) {
      if ((claims.byDefault() || ChannelSettings.isWarren(stray))
          && foreign.stream().noneMatch(stray.key()::startsWith)) {
        faults.add(
            "%s names no channel of this application, which has %s"
                .formatted(stray.key(), channels));
      }
    }
  }

  /** SmallRye refuses this too, but by asking for two names, which would break the application. */
  private void checkStandIns(String channel) {
    if (settings.usesInMemoryConnector(INCOMING, channel)
        && settings.usesInMemoryConnector(OUTGOING, channel)) {
      faults.add(
          ("Both sides of the channel '%s' are on InMemoryConnector, which SmallRye does not allow."
                  + " Switch only the outgoing side and reach the handler with Warren's send, or"
                  + " switch neither and skip delays with TestClock")
              .formatted(channel));
    }
  }

  /** SmallRye pairs such names, but as queues they would never meet. */
  private void checkCase(String channel) {
    if (components.has(INCOMING, channel)) {
      return;
    }
    channels.stream()
        .filter(other -> other.equalsIgnoreCase(channel) && !components.has(OUTGOING, other))
        .forEach(
            other ->
                faults.add(
                    "The channels '%s' and '%s' differ only in letter case; spell them alike"
                        .formatted(channel, other)));
  }

  private void checkInjected(String channel, IncomingSpec intake) {
    if (claims.injectedAsPayloads().contains(channel)
        && !intake.perReader()
        && !intake.temporary()) {
      OwnedChannels.refuseInjectedPayloads("An injected stream", channel, faults);
    }
  }

  /** A type that one side states holds for all who use the exchange. */
  private Map<String, ExchangeType> exchanges(List<ChannelSpecBuilder> designs) {
    Map<String, ChannelSpecBuilder.ExchangeUse> deciding = new TreeMap<>();
    for (ChannelSpecBuilder design : designs) {
      for (Direction side : Direction.values()) {
        design.exchangeUse(side).ifPresent(use -> deciding.merge(use.name(), use, this::decide));
      }
    }
    Map<String, ExchangeType> types = new TreeMap<>();
    deciding.forEach((name, use) -> types.put(name, use.type()));
    return types;
  }

  private ChannelSpecBuilder.ExchangeUse decide(
      ChannelSpecBuilder.ExchangeUse one, ChannelSpecBuilder.ExchangeUse other) {
    if (one.stated() != null && other.stated() != null && one.type() != other.type()) {
      faults.add(
          "%s contradicts %s, since both mean the exchange '%s'"
              .formatted(one.stated(), other.stated(), one.name()));
    }
    boolean otherWins =
        one.stated() == null && (other.stated() != null || other.type() == ExchangeType.FANOUT);
    return otherWins ? other : one;
  }

  private Set<String> fedBy(Set<String> intakes, Set<String> inMemory) {
    Set<String> fed = new HashSet<>(intakes);
    Deque<String> unvisited = new ArrayDeque<>(fed);
    while (!unvisited.isEmpty()) {
      DiscoveredEndpoints.outgoings(components.readers(unvisited.remove()))
          .filter(next -> inMemory.contains(next) && fed.add(next))
          .forEach(unvisited::add);
    }
    return fed;
  }

  private Set<String> metadataHonoured() {
    Set<String> honoured = new HashSet<>();
    for (String channel : channels) {
      if (isWarrens(OUTGOING, channel)
          || !components.has(OUTGOING, channel)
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
                    components.readers(channel).filter(DiscoveredEndpoints::passesMetadataOn))
                .anyMatch(honoured::contains)) {
          honoured.add(channel);
        }
      }
    } while (honoured.size() > before);
    return honoured;
  }
}
