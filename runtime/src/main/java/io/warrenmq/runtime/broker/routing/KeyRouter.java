package io.warrenmq.runtime.broker.routing;

import io.warrenmq.runtime.backend.Binding;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** A direct exchange, or a fanout, for which all keys are the same. */
final class KeyRouter implements Router {
  private final UnaryOperator<String> significant;
  private final BindingIndex<String> byKey = new BindingIndex<>();

  KeyRouter(UnaryOperator<String> significant) {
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
