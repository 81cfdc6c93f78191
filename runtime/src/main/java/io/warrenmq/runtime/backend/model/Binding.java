package io.warrenmq.runtime.backend.model;

import java.util.Map;

/**
 * Joins a queue to an exchange.
 *
 * @param key the routing key on a direct exchange, the pattern on a topic, and else empty
 * @param headers what a headers exchange matches. Values are compared as text, and {@link
 *     #ANY_VALUE} asks only that the header is there.
 * @param matchAny whether one of the headers is enough
 */
public record Binding(
    String exchange, String queue, String key, Map<String, String> headers, boolean matchAny) {
  /** Matches any value of a header. Only the AMQP listener sets it, on the embedded broker. */
  public static final String ANY_VALUE = "\0any";

  public static Binding of(String exchange, String queue, String key) {
    return new Binding(exchange, queue, key, Map.of(), false);
  }
}
