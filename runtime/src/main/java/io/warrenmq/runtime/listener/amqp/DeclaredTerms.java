package io.warrenmq.runtime.listener.amqp;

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
 * The terms on which a client declared a queue or an exchange, as text. They are stored with it,
 * and a later declaration must repeat them.
 */
record DeclaredTerms(Map<String, String> terms) {
  static final String DURABLE = "durable";
  static final String AUTO_DELETE = "auto_delete";

  /**
   * Of what the application or another protocol has made. Its settings are not a client's affair.
   */
  static final DeclaredTerms FOREIGN =
      new DeclaredTerms(Map.of(DURABLE, "true", AUTO_DELETE, "false"));

  static DeclaredTerms of(ListenerApi.QueueInfo queue) {
    return queue.options() == null ? FOREIGN : decode(queue.options().declaration());
  }

  static DeclaredTerms of(ListenerApi.ExchangeInfo exchange) {
    return exchange.options() == null ? FOREIGN : decode(exchange.options().declaration());
  }

  static DeclaredTerms decode(byte[] stored) {
    Map<String, String> terms = new HashMap<>();
    Table.parse(stored).toMap().forEach((name, value) -> terms.put(name, value.toString()));
    return terms.isEmpty() ? FOREIGN : new DeclaredTerms(terms);
  }

  byte[] encode() {
    return Table.of(terms).entries();
  }

  boolean isForeign() {
    return equals(FOREIGN);
  }

  @Nullable String get(String term) {
    return terms.get(term);
  }

  boolean isSet(String term) {
    return "true".equals(get(term));
  }

  void requireSameAs(DeclaredTerms current, Destination declared) {
    Set<String> names = new TreeSet<>(current.terms.keySet());
    if (!current.isForeign()) {
      names.addAll(terms.keySet());
    }
    names.forEach(name -> requireSame(name, get(name), current.get(name), declared));
  }

  static void requireSame(
      String term, @Nullable String received, @Nullable String current, Destination declared) {
    if (!Objects.equals(received, current)) {
      throw ReplyCode.PRECONDITION_FAILED.fault(
          "inequivalent arg '%s' for %s in vhost '/': received %s but current is %s",
          term, declared, shown(received), shown(current));
    }
  }

  private static String shown(@Nullable String value) {
    return value == null ? "none" : quote(value);
  }
}
