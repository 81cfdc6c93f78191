package io.warrenmq.runtime.listener.amqp.topology;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.LongString;
import io.warrenmq.Limits;
import io.warrenmq.runtime.amqp091.Envelopes;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.listener.amqp.wire.AmqpException;
import io.warrenmq.runtime.listener.amqp.wire.ReplyCode;
import io.warrenmq.runtime.listener.amqp.wire.Table;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Predicate;

/** Reads a declaration's arguments. Each one read is recorded in its {@link DeclareArguments}. */
public final class ArgumentReader {
  private final Destination declared;
  private final Map<String, Object> given;
  private final Map<String, String> recorded = new HashMap<>();

  public ArgumentReader(Destination declared, Table table) {
    this.declared = declared;
    given = table.toMap();
  }

  public ArgumentReader(Destination declared, Table table, boolean durable, boolean autoDelete) {
    this(declared, table);
    put(DeclareArguments.DURABLE, durable);
    put(DeclareArguments.AUTO_DELETE, autoDelete);
  }

  public void put(String name, Object value) {
    recorded.put(name, value.toString());
  }

  public DeclareArguments declaration() {
    return new DeclareArguments(Map.copyOf(recorded));
  }

  /** As {@link #integer}, for an argument that a later declaration need not repeat. */
  Optional<Long> unrecordedInteger(String name, long least, long most) {
    Optional<Long> value = integer(name, least, most);
    recorded.remove(name);
    return value;
  }

  public Optional<Long> integer(String name, long least, long most) {
    String expected = "an integer from %d to %d".formatted(least, most);
    return read(name, expected, value -> isInteger(value, least, most)).map(Long::valueOf);
  }

  private static boolean isInteger(Object value, long least, long most) {
    return value instanceof Number number
        && !(value instanceof Float || value instanceof Double || value instanceof BigDecimal)
        && number.longValue() >= least
        && number.longValue() <= most;
  }

  Optional<Duration> millis(String name, long least) {
    return integer(name, least, Envelopes.MAX_TTL_MILLIS).map(Duration::ofMillis);
  }

  public Optional<String> name(String name) {
    return read(
        name,
        "a string of at most %d bytes".formatted(Limits.MAX_NAME_BYTES),
        value ->
            value instanceof LongString
                && value.toString().getBytes(UTF_8).length <= Limits.MAX_NAME_BYTES);
  }

  public Optional<String> choice(String name, Collection<String> choices) {
    String expected = "one of " + String.join(", ", new TreeSet<>(choices));
    return read(name, expected, value -> choices.contains(value.toString()));
  }

  public boolean flag(String name) {
    return read(name, "a boolean", Boolean.class::isInstance).map(Boolean::valueOf).orElse(false);
  }

  /** The argument as text, which is how it is recorded. */
  private Optional<String> read(String name, String expected, Predicate<Object> isValid) {
    Object value = given.get(name);
    if (value == null) {
      return Optional.empty();
    }
    if (!isValid.test(value)) {
      throw invalid(name, "it must be " + expected);
    }
    put(name, value);
    return Optional.of(value.toString());
  }

  public AmqpException invalid(String name, String reason) {
    return ReplyCode.PRECONDITION_FAILED.error(
        "invalid arg '%s' for %s in vhost '/': %s", name, declared, reason);
  }
}
