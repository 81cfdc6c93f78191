package io.warrenmq.runtime.rabbitmq.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Envelope;
import com.rabbitmq.client.LongString;
import io.warrenmq.Limits;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.runtime.amqp091.Envelopes;
import io.warrenmq.runtime.amqp091.Tables;
import io.warrenmq.runtime.backend.model.Death;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.backend.policy.Expiry;
import io.warrenmq.runtime.codec.DelayHeader;
import io.warrenmq.runtime.support.Micros;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Writes and reads the headers that carry a message's state. A plain first send has none. Any
 * client may write these headers, so a damaged one counts as absent.
 */
public final class StateHeaders {
  private static final String PREFIX = "x-warren-";
  private static final String ID = PREFIX + "id";
  private static final String ROUTING_KEY = PREFIX + "routing-key";
  private static final String DUE = PREFIX + "due-micros";
  private static final String TTL = PREFIX + "ttl-micros";
  private static final String TTL_START = PREFIX + "ttl-start-micros";
  private static final String ATTEMPTS = PREFIX + "attempts";
  private static final String FAILURE = PREFIX + "last-failure";
  private static final String REASON = PREFIX + "death-reason";
  private static final String DEATH_ATTEMPTS = PREFIX + "death-attempts";
  private static final String DIED_IN = PREFIX + "died-in-";
  private static final String BOUND_FOR = PREFIX + "to-";
  private static final String OPTIONAL = PREFIX + "optional";
  private static final String PRIORITY = PREFIX + "priority";

  private static final String DELIVERY_COUNT = "x-delivery-count";
  private static final Pattern ID_FORM = Pattern.compile("([0-9]{1,17})_([0-9]{1,18})");
  private static final long MAX_COUNTER = 1_000_000_000_000_000_000L;
  private static final long MAX_DELAY_MICROS = Micros.of(Limits.MAX_DELAY);

  /** The longest delay must not count as damaged on an instance whose clock is behind. */
  private static final long CLOCK_SLACK_MICROS = Micros.of(Duration.ofDays(1));

  private static final int MAX_PRIORITY = 255;
  private static final int MISSING_PRIORITY = 4;
  private static final int MAX_ATTEMPTS = Integer.MAX_VALUE - 1;

  /** Each instance starts at a random number, so that two do not make the same id. */
  private final AtomicLong counter = new AtomicLong(new SecureRandom().nextLong(MAX_COUNTER / 2));

  MessageId newId(long nowMicros) {
    return new MessageId(nowMicros, counter.incrementAndGet());
  }

  /** Whether Warren or RabbitMQ gives the header a meaning. CC and BCC would route copies. */
  static boolean isReserved(String header) {
    return switch (header) {
      case "CC", "BCC", "x-death", "x-acquired-count", DELIVERY_COUNT -> true;
      default ->
          header.startsWith(PREFIX)
              || header.startsWith("x-first-death-")
              || header.startsWith("x-last-death-");
    };
  }

  /** A new map of the message's headers, and of those that carry its state. */
  public static Map<String, Object> headers(RabbitMessage message, boolean asText) {
    Map<String, Object> own = message.properties().getHeaders();
    Map<String, Object> headers =
        own == null
            ? new HashMap<>()
            : asText ? Tables.writeAsText(Tables.read(own)) : new HashMap<>(own);
    if (!message.routingKey().isEmpty()) {
      headers.put(ROUTING_KEY, message.routingKey());
    }
    if (message.dueMicros() != RabbitMessage.AT_ONCE) {
      headers.put(DUE, message.dueMicros());
    }
    if (message.ttl() != null) {
      headers.put(TTL, Micros.of(message.ttl()));
    }
    if (message.ttlStartMicros() != Expiry.FROM_DUE_TIME) {
      headers.put(TTL_START, message.ttlStartMicros());
    }
    if (message.attempts() > 0) {
      headers.put(ATTEMPTS, message.attempts());
    }
    if (message.lastFailure() != null) {
      headers.put(FAILURE, message.lastFailure());
    }
    Death death = message.death();
    if (death != null) {
      headers.put(header(DIED_IN, death.origin().kind()), death.origin().name());
      headers.put(REASON, death.reason());
      headers.put(DEATH_ATTEMPTS, death.attempts());
    }
    return headers;
  }

  /** The message as its sender made it. */
  public static io.warrenmq.runtime.backend.model.Envelope envelope(RabbitMessage message) {
    return Envelopes.envelope(forHandler(message), message.routingKey(), message.body());
  }

  /**
   * The message with the due time that its {@code x-delay} header asks for, or empty if it asks for
   * no delay. Warren's own sends never do, since Warren negates the header once it is applied.
   *
   * @throws WarrenException if the header is no number, or over the limit
   */
  public static Optional<RabbitMessage> delayedByHeader(RabbitMessage message) {
    String name = DelayHeader.X_DELAY.name();
    BasicProperties properties = message.properties();
    if (message.death() != null || !headersOf(properties).containsKey(name)) {
      return Optional.empty();
    }
    OutgoingMetadata applied = DelayHeader.X_DELAY.applyTo(envelope(message).metadata());
    Map<String, Object> negated = new HashMap<>(headersOf(properties));
    negated.put(name, applied.getHeaders().get(name));
    return applied
        .getDelay()
        .map(delay -> message.delayed(delay, properties.builder().headers(negated).build()));
  }

  private static BasicProperties forHandler(RabbitMessage message) {
    BasicProperties properties = message.properties();
    Duration ttl = message.ttl();
    if (ttl == null && !headersOf(properties).containsKey(ID)) {
      return properties;
    }
    Map<String, Object> headers = new HashMap<>(headersOf(properties));
    headers.remove(ID);
    return properties.builder().headers(headers).expiration(expiration(ttl)).build();
  }

  public static @Nullable String expiration(@Nullable Duration ttl) {
    return ttl == null ? null : Long.toString(Envelopes.ttlMillis(ttl));
  }

  /** Adds the headers from which a message in the relay queue gets its destination and priority. */
  public static void address(
      Map<String, Object> headers,
      Destination destination,
      boolean optional,
      @Nullable Integer priority) {
    headers.put(header(BOUND_FOR, destination.kind()), destination.name());
    if (optional) {
      headers.put(OPTIONAL, true);
    }
    if (priority != null) {
      headers.put(PRIORITY, priority);
    }
  }

  /**
   * The priority to publish where priorities are strict, and a missing one counts as 4. Other
   * programs' messages may have none, so explicit priorities are raised above 4. A header keeps the
   * original.
   */
  public static int strictPriority(int priority, Map<String, Object> headers) {
    headers.put(PRIORITY, priority);
    return Math.min(MAX_PRIORITY, priority + MISSING_PRIORITY);
  }

  public static Optional<PublishTarget> addressOf(BasicProperties properties) {
    Map<String, Object> headers = headersOf(properties);
    return Optional.ofNullable(destination(headers, BOUND_FOR))
        .map(destination -> new PublishTarget(destination, headers.containsKey(OPTIONAL), null));
  }

  /** How often RabbitMQ has had to take the message back, for whatever reason. */
  public static long returns(Envelope delivery, BasicProperties properties) {
    return delivery.isRedeliver()
        ? Math.max(1, number(headersOf(properties), DELIVERY_COUNT, Long.MAX_VALUE))
        : 0;
  }

  public RabbitMessage read(Envelope delivery, BasicProperties properties, byte[] body) {
    Map<String, Object> headers = headersOf(properties);
    long now = RabbitMessage.nowMicros();
    MessageId written = idOf(properties);
    MessageId id = written == null ? foreignId(properties, now) : written;
    String routingKey = shortText(headers, ROUTING_KEY);
    if (routingKey == null) {
      routingKey = delivery.getExchange().isEmpty() ? "" : delivery.getRoutingKey();
    }
    long due = number(headers, DUE, now + MAX_DELAY_MICROS + CLOCK_SLACK_MICROS);
    long ttl = number(headers, TTL, MAX_DELAY_MICROS);
    int attempts = (int) number(headers, ATTEMPTS, MAX_ATTEMPTS);
    Death byServer = deathOnServer(headers, attempts);
    Death death = byServer == null ? death(headers) : byServer;
    long ttlStart = number(headers, TTL_START, now + MAX_DELAY_MICROS + CLOCK_SLACK_MICROS);
    if (byServer != null || (death != null && ttlStart == Expiry.FROM_DUE_TIME)) {
      ttlStart = now; // A dead letter's TTL starts anew in its new queue.
    }
    return new RabbitMessage(
        id,
        withoutState(properties, id, written == null),
        body,
        routingKey,
        due == RabbitMessage.AT_ONCE && written == null ? now : due,
        ttl > 0 ? Micros.toDuration(ttl) : Envelopes.ttl(properties).orElse(null),
        ttlStart,
        byServer == null ? attempts : 0,
        headers.get(FAILURE) instanceof LongString failure ? failure.toString() : null,
        death);
  }

  /** Null for a message that Warren has never published. */
  public static @Nullable MessageId idOf(BasicProperties properties) {
    Object header = headersOf(properties).get(ID);
    Matcher id =
        ID_FORM.matcher(String.valueOf(header == null ? properties.getMessageId() : header));
    return id.matches()
        ? new MessageId(Long.parseLong(id.group(1)), Long.parseLong(id.group(2)))
        : null;
  }

  /**
   * Derived from the sender's {@code message-id} if it has one, so that a redelivery keeps its id.
   */
  private MessageId foreignId(BasicProperties properties, long nowMicros) {
    String messageId = properties.getMessageId();
    if (messageId == null || messageId.isEmpty()) {
      return newId(nowMicros);
    }
    long seconds =
        properties.getTimestamp() == null
            ? 0
            : properties.getTimestamp().toInstant().getEpochSecond();
    long hash = UUID.nameUUIDFromBytes(messageId.getBytes(UTF_8)).getMostSignificantBits();
    return new MessageId(
        seconds < 0 || seconds > 0xFFFF_FFFFL ? 0 : seconds * Micros.SECOND,
        Math.floorMod(hash, MAX_COUNTER));
  }

  /**
   * Strips the state headers, the expiration and the user id. RabbitMQ would refuse a copy with
   * another user's id.
   */
  static BasicProperties withoutState(BasicProperties properties, MessageId id, boolean foreign) {
    if (!foreign && properties.getHeaders() == null && properties.getUserId() == null) {
      return properties;
    }
    Map<String, Object> headers = new HashMap<>(headersOf(properties));
    boolean idInHeader = foreign || headers.containsKey(ID);
    headers.keySet().removeIf(name -> isReserved(name) && !name.equals(Tables.TYPES));
    if (idInHeader) {
      headers.put(ID, id.toString());
    }
    BasicProperties.Builder plain = properties.builder().headers(headers);
    if (headersOf(properties).containsKey(PRIORITY)) {
      plain.priority((int) number(headersOf(properties), PRIORITY, MAX_PRIORITY));
    }
    return plain.expiration(null).userId(null).build();
  }

  private static @Nullable Death death(Map<String, Object> headers) {
    Destination origin = destination(headers, DIED_IN);
    String reason = shortText(headers, REASON);
    return origin == null || reason == null
        ? null
        : new Death(origin, reason, (int) number(headers, DEATH_ATTEMPTS, MAX_ATTEMPTS));
  }

  /**
   * The death of a message that RabbitMQ itself dead-lettered. Expiry from a delay queue or a
   * transaction's queue sets the same headers, but is no death.
   */
  private static @Nullable Death deathOnServer(Map<String, Object> headers, int attempts) {
    String queue = shortText(headers, "x-last-death-queue");
    String reason = shortText(headers, "x-last-death-reason");
    return queue == null
            || reason == null
            || queue.startsWith(ServerNames.DELAY_PREFIX)
            || queue.startsWith(ServerNames.TRANSACTIONS_PREFIX)
        ? null
        : new Death(Destination.queue(queue), reason, attempts);
  }

  private static @Nullable Destination destination(Map<String, Object> headers, String prefix) {
    if (!headers.isEmpty()) {
      for (Destination.Kind kind : Destination.Kind.values()) {
        String name = shortText(headers, header(prefix, kind));
        if (name != null && !name.isEmpty()) {
          return new Destination(kind, name);
        }
      }
    }
    return null;
  }

  private static String header(String prefix, Destination.Kind kind) {
    return prefix + kind.name().toLowerCase(Locale.ROOT);
  }

  private static @Nullable String shortText(Map<String, Object> headers, String name) {
    String text = headers.get(name) instanceof LongString value ? value.toString() : null;
    return text != null && text.getBytes(UTF_8).length <= Limits.MAX_NAME_BYTES ? text : null;
  }

  private static long number(Map<String, Object> headers, String name, long max) {
    long number = headers.get(name) instanceof Number value ? value.longValue() : 0;
    return number < 0 || number > max ? 0 : number;
  }

  private static Map<String, Object> headersOf(BasicProperties properties) {
    return properties.getHeaders() == null ? Map.of() : properties.getHeaders();
  }
}
