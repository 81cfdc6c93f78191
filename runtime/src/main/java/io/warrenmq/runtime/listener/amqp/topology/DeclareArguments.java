package io.warrenmq.runtime.listener.amqp.topology;

import static io.warrenmq.runtime.support.Text.quote;

import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.embedded.ListenerApi;
import io.warrenmq.runtime.listener.amqp.wire.ReplyCode;
import io.warrenmq.runtime.listener.amqp.wire.Table;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The flags and arguments with which a client declared a queue or an exchange, as text. They are
 * stored with it, and a later declaration must repeat them.
 */
public record DeclareArguments(Map<String, String> values) {
  static final String DURABLE = "durable";
  static final String AUTO_DELETE = "auto_delete";
  public static final String INTERNAL = "internal";

  /** The connection that an exclusive queue belongs to. */
  static final String OWNER = "owner";

  /** Whether the exchange honours {@code x-delay}. */
  public static final String DELAYED = "delayed";

  /** For a queue or exchange that the application or RESP made. Only these flags must match. */
  static final DeclareArguments NOT_DECLARED_OVER_AMQP =
      new DeclareArguments(Map.of(DURABLE, "true", AUTO_DELETE, "false"));

  public static DeclareArguments of(ListenerApi.QueueInfo queue) {
    return queue.options() == null ? NOT_DECLARED_OVER_AMQP : decode(queue.options().declaration());
  }

  public static DeclareArguments of(ListenerApi.ExchangeInfo exchange) {
    return exchange.options() == null
        ? NOT_DECLARED_OVER_AMQP
        : decode(exchange.options().declaration());
  }

  public static DeclareArguments decode(byte[] stored) {
    Map<String, String> values = new HashMap<>();
    Table.parse(stored).toMap().forEach((name, value) -> values.put(name, value.toString()));
    return values.isEmpty() ? NOT_DECLARED_OVER_AMQP : new DeclareArguments(values);
  }

  public byte[] encode() {
    return Table.of(values).entries();
  }

  boolean isDeclaredOverAmqp() {
    return !equals(NOT_DECLARED_OVER_AMQP);
  }

  @Nullable String get(String name) {
    return values.get(name);
  }

  public boolean isExclusive() {
    return get(OWNER) != null;
  }

  public boolean isSet(String name) {
    return "true".equals(get(name));
  }

  public void requireSameAs(DeclareArguments current, Destination declared) {
    Set<String> names = new TreeSet<>(current.values.keySet());
    if (current.isDeclaredOverAmqp()) {
      names.addAll(values.keySet());
    }
    names.forEach(name -> requireSame(name, get(name), current.get(name), declared));
  }

  public static void requireSame(
      String name, @Nullable String received, @Nullable String current, Destination declared) {
    if (!Objects.equals(received, current)) {
      throw ReplyCode.PRECONDITION_FAILED.error(
          "inequivalent arg '%s' for %s in vhost '/': received %s but current is %s",
          name, declared, shown(received), shown(current));
    }
  }

  private static String shown(@Nullable String value) {
    return value == null ? "none" : quote(value);
  }
}
