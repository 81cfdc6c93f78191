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
public record DeclaredTerms(Map<String, String> terms) {
  static final String DURABLE = "durable";
  static final String AUTO_DELETE = "auto_delete";
  public static final String INTERNAL = "internal";

  /** Whether the exchange honours {@code x-delay}. */
  public static final String DELAYED = "delayed";

  /** For a queue or exchange not declared over AMQP. Only these two flags must then match. */
  static final DeclaredTerms FOREIGN =
      new DeclaredTerms(Map.of(DURABLE, "true", AUTO_DELETE, "false"));

  public static DeclaredTerms of(ListenerApi.QueueInfo queue) {
    return queue.options() == null ? FOREIGN : decode(queue.options().declaration());
  }

  public static DeclaredTerms of(ListenerApi.ExchangeInfo exchange) {
    return exchange.options() == null ? FOREIGN : decode(exchange.options().declaration());
  }

  public static DeclaredTerms decode(byte[] stored) {
    Map<String, String> terms = new HashMap<>();
    Table.parse(stored).toMap().forEach((name, value) -> terms.put(name, value.toString()));
    return terms.isEmpty() ? FOREIGN : new DeclaredTerms(terms);
  }

  public byte[] encode() {
    return Table.of(terms).entries();
  }

  boolean isForeign() {
    return equals(FOREIGN);
  }

  public @Nullable String get(String term) {
    return terms.get(term);
  }

  public boolean isSet(String term) {
    return "true".equals(get(term));
  }

  public void requireSameAs(DeclaredTerms current, Destination declared) {
    Set<String> names = new TreeSet<>(current.terms.keySet());
    if (!current.isForeign()) {
      names.addAll(terms.keySet());
    }
    names.forEach(name -> requireSame(name, get(name), current.get(name), declared));
  }

  public static void requireSame(
      String term, @Nullable String received, @Nullable String current, Destination declared) {
    if (!Objects.equals(received, current)) {
      throw ReplyCode.PRECONDITION_FAILED.error(
          "inequivalent arg '%s' for %s in vhost '/': received %s but current is %s",
          term, declared, shown(received), shown(current));
    }
  }

  private static String shown(@Nullable String value) {
    return value == null ? "none" : quote(value);
  }
}
