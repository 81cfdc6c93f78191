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
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads a declaration's arguments. Each one read joins its {@link DeclaredTerms}. */
public final class Arguments {
  private final Destination declared;
  private final Map<String, Object> values;
  private final Map<String, String> terms = new HashMap<>();

  public Arguments(Destination declared, Table table) {
    this.declared = declared;
    values = table.toMap();
  }

  public Arguments(Destination declared, Table table, boolean durable, boolean autoDelete) {
    this(declared, table);
    put(DeclaredTerms.DURABLE, durable);
    put(DeclaredTerms.AUTO_DELETE, autoDelete);
  }

  public void put(String term, Object value) {
    terms.put(term, value.toString());
  }

  public DeclaredTerms declaration() {
    return new DeclaredTerms(Map.copyOf(terms));
  }

  /** As {@link #integer}, for an argument that a later declaration need not repeat. */
  Optional<Long> unrecordedInteger(String name, long least, long most) {
    Optional<Long> value = integer(name, least, most);
    terms.remove(name);
    return value;
  }

  public Optional<Long> integer(String name, long least, long most) {
    return read(
        name,
        "an integer from %d to %d".formatted(least, most),
        value ->
            value instanceof Number number
                    && !(value instanceof Float
                        || value instanceof Double
                        || value instanceof BigDecimal)
                    && number.longValue() >= least
                    && number.longValue() <= most
                ? number.longValue()
                : null);
  }

  Optional<Duration> millis(String name, long least) {
    return integer(name, least, Envelopes.MAX_TTL_MILLIS).map(Duration::ofMillis);
  }

  public Optional<String> name(String name) {
    return read(
        name,
        "a string of at most %d bytes".formatted(Limits.MAX_NAME_BYTES),
        value ->
            value instanceof LongString text
                    && text.toString().getBytes(UTF_8).length <= Limits.MAX_NAME_BYTES
                ? text.toString()
                : null);
  }

  public Optional<String> choice(String name, Collection<String> choices) {
    return read(
        name,
        "one of " + String.join(", ", new TreeSet<>(choices)),
        value -> choices.contains(value.toString()) ? value.toString() : null);
  }

  public boolean flag(String name) {
    return read(name, "a boolean", value -> value instanceof Boolean flag ? flag : null)
        .orElse(false);
  }

  private <T> Optional<T> read(
      String name, String expected, Function<Object, @Nullable T> convert) {
    Object value = values.get(name);
    if (value == null) {
      return Optional.empty();
    }
    T converted = convert.apply(value);
    if (converted == null) {
      throw invalid(name, "it must be " + expected);
    }
    put(name, converted);
    return Optional.of(converted);
  }

  public AmqpException invalid(String name, String reason) {
    return ReplyCode.PRECONDITION_FAILED.error(
        "invalid arg '%s' for %s in vhost '/': %s", name, declared, reason);
  }
}
