package io.warrenmq.runtime.broker.routing;

import io.warrenmq.runtime.backend.Binding;
import io.warrenmq.runtime.backend.ExchangeType;
import java.util.Map;
import java.util.function.Consumer;

/** The bindings of one exchange. */
public sealed interface Router permits KeyRouter, TopicRouter, HeadersRouter {
  static Router of(ExchangeType type) {
    return switch (type) {
      case FANOUT -> new KeyRouter(key -> "");
      case DIRECT -> new KeyRouter(key -> key);
      case TOPIC -> new TopicRouter();
      case HEADERS -> new HeadersRouter();
    };
  }

  void add(Binding binding);

  void remove(Binding binding);

  /** Reports each binding that matches, some maybe more than once. */
  void match(String routingKey, Map<String, Object> headers, Consumer<Binding> matches);
}
