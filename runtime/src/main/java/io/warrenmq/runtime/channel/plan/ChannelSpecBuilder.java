package io.warrenmq.runtime.channel.plan;

import static io.warrenmq.runtime.channel.attributes.Direction.INCOMING;
import static io.warrenmq.runtime.channel.attributes.Direction.OUTGOING;

import io.warrenmq.InvalidValueException;
import io.warrenmq.Limits;
import io.warrenmq.runtime.backend.model.Binding;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.ExchangeType;
import io.warrenmq.runtime.channel.attributes.AttributeReader;
import io.warrenmq.runtime.channel.attributes.AttributeValue;
import io.warrenmq.runtime.channel.attributes.ChannelSettings;
import io.warrenmq.runtime.channel.attributes.Direction;
import io.warrenmq.runtime.config.check.ConfigErrors;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Turns one channel's attributes into its queues, exchange and bindings. What one side leaves
 * unnamed it takes from the other, so that what the channel sends is what it receives.
 */
final class ChannelSpecBuilder {
  private static final int DEFAULT_PREFETCH = 256;
  private static final int MAX_PREFETCH = 65_535;
  private static final int MAX_CONCURRENCY = 10_000;

  /**
   * One side's view of an exchange.
   *
   * @param stated the setting that gave the type; null if it is a default
   */
  record ExchangeUse(String name, ExchangeType type, @Nullable AttributeValue stated) {}

  private final String channel;
  private final DiscoveredEndpoints discovered;
  private final ConfigErrors errors;
  private final AttributeReader in;
  private final AttributeReader out;
  private final boolean broadcast;

  ChannelSpecBuilder(
      String channel,
      DiscoveredEndpoints discovered,
      ChannelSettings settings,
      ConfigErrors errors) {
    this.channel = channel;
    this.discovered = discovered;
    this.errors = errors;
    this.in = attributes(INCOMING, settings);
    this.out = attributes(OUTGOING, settings);
    this.broadcast =
        discovered.isBroadcast(channel)
            || (in.flag("broadcast", false) && discovered.has(OUTGOING, channel));
  }

  /**
   * Ignores another connector's attributes, but not those of a test's {@code InMemoryConnector}.
   */
  private AttributeReader attributes(Direction direction, ChannelSettings settings) {
    boolean foreign =
        settings.isForeign(direction, channel)
            && !settings.usesInMemoryConnector(direction, channel);
    return foreign || !discovered.has(direction, channel)
        ? new AttributeReader(errors)
        : new AttributeReader(settings, direction, channel, errors);
  }

  String channel() {
    return channel;
  }

  Optional<ExchangeUse> exchangeUse(Direction direction) {
    AttributeReader own = direction == INCOMING ? in : out;
    ExchangeType fallback = broadcast ? ExchangeType.FANOUT : ExchangeType.TOPIC;
    AttributeValue stated = own.get("exchange.type").orElse(null);
    return exchange(direction)
        .filter(name -> discovered.has(direction, channel))
        .map(name -> new ExchangeUse(name, own.exchangeType().orElse(fallback), stated));
  }

  private Optional<String> exchange(Direction direction) {
    AttributeReader own = direction == INCOMING ? in : out;
    AttributeReader other = direction == INCOMING ? out : in;
    boolean follows = direction == INCOMING && !in.has("queue.name") && namesExchange(out);
    if (namesExchange(own) || broadcast || follows) {
      return own.name("exchange.name")
          .or(() -> other.name("exchange.name"))
          .or(() -> Optional.of(checked(channel)));
    }
    return Optional.empty();
  }

  private static boolean namesExchange(AttributeReader direction) {
    return direction.has("exchange.name") || direction.has("exchange.type");
  }

  OutgoingSpec outgoingSpec() {
    Optional<String> exchange = exchange(OUTGOING);
    if (exchange.isPresent()) {
      out.refuse("queue.name", "contradicts sending to the exchange '" + exchange.get() + "'");
    }
    String queue = out.name("queue.name").or(() -> in.name("queue.name")).orElse(channel);
    return new OutgoingSpec(
        exchange.map(Destination::exchange).orElseGet(() -> Destination.queue(checked(queue))),
        out.name("default-routing-key").orElse(""),
        out.flag("enabled", true));
  }

  IncomingSpec incomingSpec(Map<String, ExchangeType> exchanges) {
    Optional<String> exchange = exchange(INCOMING);
    boolean temporary = in.flag("temporary", false);
    boolean perReader = broadcast || in.flag("broadcast", false);
    if (exchange.isEmpty()) {
      refuseWithoutExchange(temporary, perReader);
    }
    if (temporary) {
      in.refuse("queue.name", "contradicts temporary=true, since such a queue is private");
      if (exchange.isPresent()
          && discovered.has(OUTGOING, channel)
          && exchange(OUTGOING).isEmpty()) {
        errors.add(
            "Channel '%s' would be sent to a queue that its temporary consumer never reads; set %s"
                .formatted(channel, OUTGOING.key(channel, "exchange.name")));
      }
    }
    String queue =
        temporary
            ? IncomingSpec.temporaryName(channel)
            : in.name("queue.name").or(() -> out.name("queue.name")).orElse(channel);
    return new IncomingSpec(
        queue,
        perReader,
        temporary,
        perReader ? ownQueues(queue) : List.of(checked(queue)),
        exchange
            .map(name -> patterns(name, exchanges.getOrDefault(name, ExchangeType.TOPIC)))
            .orElse(List.of()),
        in.count("prefetch", DEFAULT_PREFETCH, MAX_PREFETCH),
        in.count("concurrency", 1, MAX_CONCURRENCY),
        in.flag("enabled", true),
        in.flag("pausable", false),
        initiallyPaused());
  }

  private void refuseWithoutExchange(boolean temporary, boolean perReader) {
    List<String> unusable = new ArrayList<>(List.of("routing-keys", "match"));
    unusable.addAll(in.headerAttributes());
    if (temporary) {
      unusable.add("temporary");
    }
    if (perReader) {
      unusable.add("broadcast");
    }
    String why = "needs an exchange; set " + INCOMING.key(channel, "exchange.name");
    unusable.forEach(attribute -> in.refuse(attribute, why));
  }

  private List<String> ownQueues(String start) {
    List<String> queues = new ArrayList<>();
    for (HandlerSignature method : discovered.handlers(channel)) {
      String queue = checked(IncomingSpec.ownQueue(start, method));
      if (queues.contains(queue)) {
        errors.add(
            "Two methods named %s read the broadcast '%s' and would share one queue; rename one"
                .formatted(method.label(), channel));
      }
      queues.add(queue);
    }
    return queues;
  }

  private List<Binding> patterns(String exchange, ExchangeType type) {
    String unused =
        "means nothing on the %s exchange '%s'"
            .formatted(type.name().toLowerCase(Locale.ROOT), exchange);
    if (type != ExchangeType.HEADERS) {
      in.refuse("match", unused);
      in.headerAttributes().forEach(attribute -> in.refuse(attribute, unused));
    }
    if (type == ExchangeType.FANOUT || type == ExchangeType.HEADERS) {
      in.refuse("routing-keys", unused);
      Map<String, String> headers = in.matchHeaders();
      if (headers.isEmpty() && in.matchesAny()) {
        in.refuse("match", "can match nothing without " + Direction.MATCH_HEADERS + "<name>");
      }
      return List.of(new Binding(exchange, "", "", headers, in.matchesAny()));
    }
    List<String> keys = in.names("routing-keys");
    if (keys.isEmpty() && type == ExchangeType.DIRECT) {
      errors.add(
          "%s is missing, so nothing would come from the direct exchange '%s'"
              .formatted(INCOMING.key(channel, "routing-keys"), exchange));
    }
    return (keys.isEmpty() ? List.of("#") : keys)
        .stream().map(key -> Binding.of(exchange, "", key)).toList();
  }

  private boolean initiallyPaused() {
    boolean paused = false;
    for (String attribute : List.of("initially-paused", "pausable.initially-paused")) {
      if (in.flag(attribute, false)) {
        paused = true;
        if (!in.flag("pausable", false)) {
          in.refuse(attribute, "needs " + INCOMING.key(channel, "pausable") + "=true");
        }
      }
    }
    return paused;
  }

  private String checked(String name) {
    try {
      Limits.checkName("name", name);
    } catch (InvalidValueException e) {
      errors.add("Channel '" + channel + "': " + e.getMessage());
    }
    return name;
  }
}
