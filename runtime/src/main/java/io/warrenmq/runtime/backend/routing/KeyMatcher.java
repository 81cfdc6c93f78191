package io.warrenmq.runtime.backend.routing;

import io.warrenmq.runtime.backend.model.Binding;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** Matches by equal routing key, for a direct exchange. A fanout treats all keys as equal. */
final class KeyMatcher implements BindingMatcher {
  private final UnaryOperator<String> significant;
  private final BindingIndex<String> byKey = new BindingIndex<>();

  KeyMatcher(UnaryOperator<String> significant) {
    this.significant = significant;
  }

  @Override
  public void add(Binding binding) {
    byKey.add(significant.apply(binding.key()), binding);
  }

  @Override
  public void remove(Binding binding) {
    byKey.remove(significant.apply(binding.key()), binding);
  }

  @Override
  public void match(String routingKey, Map<String, Object> headers, Consumer<Binding> matches) {
    byKey.get(significant.apply(routingKey)).forEach(matches);
  }
}
