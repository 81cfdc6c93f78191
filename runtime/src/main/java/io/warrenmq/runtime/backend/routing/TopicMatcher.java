package io.warrenmq.runtime.backend.routing;

import io.warrenmq.runtime.backend.model.Binding;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Patterns of dotted words, where {@code *} is one word and {@code #} any number. They form a tree,
 * and all live branches are followed at once, so no pattern can cause backtracking.
 */
final class TopicMatcher implements BindingMatcher {
  private static final String ONE = "*";
  private static final String ANY = "#";

  private static final class Node {
    final Map<String, Node> children = new HashMap<>();
    final Set<Binding> bindings = new LinkedHashSet<>();
    final boolean takesAnyWord;
    long reachedInStep;

    Node(String word) {
      takesAnyWord = word.equals(ANY);
    }
  }

  private final Node root = new Node("");
  private long step;

  @Override
  public void add(Binding binding) {
    Node node = root;
    for (String word : words(binding.key())) {
      node = node.children.computeIfAbsent(word, Node::new);
    }
    node.bindings.add(binding);
  }

  @Override
  public void remove(Binding binding) {
    remove(root, words(binding.key()), 0, binding);
  }

  /** Returns whether the node is now empty. */
  private static boolean remove(Node node, String[] words, int depth, Binding binding) {
    if (depth == words.length) {
      node.bindings.remove(binding);
    } else {
      node.children.computeIfPresent(
          words[depth], (word, child) -> remove(child, words, depth + 1, binding) ? null : child);
    }
    return node.bindings.isEmpty() && node.children.isEmpty();
  }

  @Override
  public void match(String routingKey, Map<String, Object> headers, Consumer<Binding> matches) {
    List<Node> live = new ArrayList<>();
    step++;
    reach(root, live);
    for (String word : words(routingKey)) {
      List<Node> next = new ArrayList<>();
      step++;
      for (Node node : live) {
        reach(node.takesAnyWord ? node : null, next);
        reach(node.children.get(word), next);
        reach(node.children.get(ONE), next);
      }
      live = next;
    }
    live.forEach(node -> node.bindings.forEach(matches));
  }

  private void reach(@Nullable Node node, List<Node> reached) {
    if (node != null && node.reachedInStep != step) {
      node.reachedInStep = step;
      reached.add(node);
      reach(node.children.get(ANY), reached);
    }
  }

  private static String[] words(String key) {
    return key.isEmpty() ? new String[0] : key.split("\\.", -1);
  }
}
