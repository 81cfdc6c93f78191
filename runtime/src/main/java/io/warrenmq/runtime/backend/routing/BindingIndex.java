package io.warrenmq.runtime.backend.routing;

import io.warrenmq.runtime.backend.model.Binding;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** Sets of bindings by a key, each in the order that they were added. */
final class BindingIndex<K> {
  private final Map<K, Set<Binding>> sets = new HashMap<>();

  void add(K key, Binding binding) {
    sets.computeIfAbsent(key, unused -> new LinkedHashSet<>()).add(binding);
  }

  void remove(K key, Binding binding) {
    Set<Binding> set = sets.get(key);
    if (set != null && set.remove(binding) && set.isEmpty()) {
      sets.remove(key);
    }
  }

  Set<Binding> get(K key) {
    return sets.getOrDefault(key, Set.of());
  }
}
