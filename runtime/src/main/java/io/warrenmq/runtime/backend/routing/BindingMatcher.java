package io.warrenmq.runtime.backend.routing;

import io.warrenmq.runtime.backend.model.Binding;
import io.warrenmq.runtime.backend.model.ExchangeType;
import java.util.Map;
import java.util.function.Consumer;

/** The bindings of one exchange. */
public sealed interface BindingMatcher permits KeyMatcher, TopicMatcher, HeadersMatcher {
  static BindingMatcher of(ExchangeType type) {
    return switch (type) {
      case FANOUT -> new KeyMatcher(key -> "");
      case DIRECT -> new KeyMatcher(key -> key);
      case TOPIC -> new TopicMatcher();
      case HEADERS -> new HeadersMatcher();
    };
  }

  void add(Binding binding);

  void remove(Binding binding);

  /** Reports each binding that matches, some maybe more than once. */
  void match(String routingKey, Map<String, Object> headers, Consumer<Binding> matches);
}
