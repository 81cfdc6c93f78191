package io.warrenmq.runtime.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.warrenmq.OnDuplicate;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.runtime.backend.model.Binding;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.backend.model.ExchangeType;
import io.warrenmq.runtime.backend.model.Topology;
import io.warrenmq.runtime.backend.policy.QueuePolicy;
import io.warrenmq.runtime.backend.policy.RetryPolicy;
import io.warrenmq.runtime.embedded.Copy.Message;
import io.warrenmq.runtime.support.Micros;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;

/**
 * The queues, policies and random messages of a simulation. There are few names, keys and groups,
 * and times lie on a coarse grid, so that things collide all the time.
 */
final class Workload {
  static final Duration TICK = Duration.ofSeconds(2);
  static final List<String> DECLARED = List.of("plain", "short-lived", "rerouted");
  static final Map<String, ExchangeType> EXCHANGES =
      Arrays.stream(ExchangeType.values())
          .collect(Collectors.toMap(ExchangeType::name, type -> type));

  private static final List<String> UNDECLARED =
      List.of("ad-hoc", "plain.dead", "shared.dead", "DIRECT.dead");
  private static final List<String> ROUTING_KEYS = List.of("eu", "eu.order", "us.order");
  private static final List<String> PATTERNS = List.of("#", "eu.#", "*.order", "eu");
  private static final RetryPolicy RETRY = new RetryPolicy(3, TICK, 2, TICK.multipliedBy(8), 0);
  private static final Duration LEASE = TICK.multipliedBy(6);
  private static final Destination SHARED = Destination.queue("shared.dead");
  private static final QueuePolicy USUAL =
      new QueuePolicy(RETRY, LEASE, null, null, null, QueuePolicy.UNLIMITED, null);
  private static final Map<String, QueuePolicy> POLICIES =
      Map.of(
          "short-lived",
              new QueuePolicy(RETRY, LEASE, SHARED, null, TICK.multipliedBy(10), 5, null),
          "ad-hoc", new QueuePolicy(RETRY, LEASE, SHARED, null, null, QueuePolicy.UNLIMITED, null),
          "rerouted",
              new QueuePolicy(RETRY, LEASE, Destination.exchange("DIRECT"), "eu", null, 12, null));

  /** In some runs a message is larger than a segment, and gets one of its own. */
  final int largestBody;

  private final RandomGenerator random;
  private final ManualTime time;
  private final Map<String, Message> messages = new HashMap<>();
  private final Map<String, String> idsByName = new HashMap<>();
  private final Set<String> ids = new HashSet<>();

  Workload(RandomGenerator random, ManualTime time) {
    this.random = random;
    this.time = time;
    largestBody = oneIn(3) ? 12_000 : 1200;
  }

  static QueuePolicy policy(String queue) {
    return POLICIES.getOrDefault(queue, USUAL);
  }

  <T> T any(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  boolean oneIn(int n) {
    return random.nextInt(n) == 0;
  }

  Duration ticks(int most) {
    return TICK.multipliedBy(random.nextInt(most + 1));
  }

  /** Sometimes in the past. */
  long instant() {
    return time.wall + Micros.of(ticks(10).minus(TICK.multipliedBy(2)));
  }

  Destination queue() {
    return Destination.queue(any(oneIn(4) ? UNDECLARED : DECLARED));
  }

  Destination destination() {
    return oneIn(3) ? Destination.exchange(any(List.of(ExchangeType.values())).name()) : queue();
  }

  String key() {
    return any(List.of("order-1", "order-2", "clé"));
  }

  /** Another at each start, so that bindings come and go under held messages. */
  Topology topology() {
    Set<Binding> bindings = new LinkedHashSet<>();
    for (int left = random.nextInt(4, 12); left > 0; left--) {
      ExchangeType type = any(List.of(ExchangeType.values()));
      String queue = any(DECLARED);
      bindings.add(
          switch (type) {
            case FANOUT -> Binding.of(type.name(), queue, "");
            case DIRECT -> Binding.of(type.name(), queue, any(ROUTING_KEYS));
            case TOPIC -> Binding.of(type.name(), queue, any(PATTERNS));
            case HEADERS ->
                new Binding(
                    type.name(),
                    queue,
                    "",
                    new TreeMap<>(Map.of("size", "1", "vip", "true")),
                    !oneIn(3));
          });
    }
    return new Topology(new LinkedHashSet<>(DECLARED), EXCHANGES, bindings);
  }

  Message message() {
    OutgoingMetadata.Builder metadata = OutgoingMetadata.builder();
    if (oneIn(4)) {
      metadata.withDelay(oneIn(20) ? Duration.ofDays(365) : ticks(8));
    } else if (oneIn(8)) {
      metadata.withDeliveryTime(Micros.toInstant(instant()));
    }
    if (oneIn(5)) {
      metadata.withTtl(ticks(6).plus(TICK));
    }
    if (oneIn(3)) {
      metadata.withPriority(any(List.of(1, 5, 9)));
    }
    if (oneIn(2)) {
      metadata.withKey(key(), any(List.of(OnDuplicate.values())));
    }
    if (oneIn(3)) {
      metadata.withGroup(any(List.of("ann", "bob")));
    }
    if (oneIn(2)) {
      metadata.withHeader("size", random.nextInt(2)).withHeader("vip", oneIn(2));
    }
    return message(metadata.build(), oneIn(100) ? largestBody : oneIn(10) ? 1200 : 150);
  }

  Message message(OutgoingMetadata metadata, int mostPadding) {
    String name = "m" + messages.size();
    String body =
        name
            + " "
            + String.valueOf((char) random.nextInt('a', 'z')).repeat(random.nextInt(mostPadding));
    Message message =
        new Message(name, Envelope.of(body.getBytes(UTF_8), null, any(ROUTING_KEYS), metadata));
    messages.put(name, message);
    return message;
  }

  /** Fails unless this is a message as it was sent, with the id that it has always had. */
  Message identify(String id, Envelope envelope) {
    String body = new String(envelope.body(), UTF_8);
    Message message = messages.get(body.substring(0, Math.max(0, body.indexOf(' '))));
    if (message == null
        || !Arrays.equals(envelope.body(), message.envelope().body())
        || !indexedFields(envelope.metadata()).equals(indexedFields(message.metadata()))) {
      throw new AssertionError(
          "Nobody sent " + body + " with " + indexedFields(envelope.metadata()));
    }
    noteId(message, id);
    return message;
  }

  private static List<Object> indexedFields(OutgoingMetadata metadata) {
    return List.of(
        metadata.getKey(),
        metadata.getGroup(),
        metadata.getPriority(),
        metadata.getTtl(),
        metadata.getHeaders());
  }

  void noteId(Message message, String id) {
    String known = idsByName.putIfAbsent(message.name(), id);
    if (known == null ? !ids.add(id) : !known.equals(id)) {
      throw new AssertionError(
          "The id " + id + " of " + message.name() + " is reused, or was " + known);
    }
  }

  /** Null until it has been seen. */
  String idOf(Message message) {
    return idsByName.get(message.name());
  }
}
