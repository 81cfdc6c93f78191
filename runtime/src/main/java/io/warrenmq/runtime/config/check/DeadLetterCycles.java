package io.warrenmq.runtime.config.check;

import static java.util.Objects.requireNonNull;

import io.warrenmq.runtime.backend.model.Binding;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.ExchangeType;
import io.warrenmq.runtime.backend.model.Topology;
import io.warrenmq.runtime.backend.policy.QueuePolicy;
import io.warrenmq.runtime.backend.routing.BindingMatcher;
import io.warrenmq.runtime.support.Text;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds settings under which a dead letter would come back to a queue that it died in. */
final class DeadLetterCycles {
  private final QueuePolicies policies;
  private final Topology topology;
  private final Set<String> visited = new HashSet<>();
  private final List<String> path = new ArrayList<>();

  /** No longer name has settings, so a chain of {@code .dead} queues can stop at this length. */
  private final int longestEntry;

  DeadLetterCycles(QueuePolicies policies, Topology topology) {
    this.policies = policies;
    this.topology = topology;
    longestEntry =
        policies.entriesNotFor(List.of()).stream().mapToInt(String::length).max().orElse(0);
  }

  /** Every cycle passes through a queue that a setting names or that is bound to an exchange. */
  void check(ConfigErrors errors) {
    Stream.concat(
            policies.deadLetterQueues().keySet().stream(),
            topology.bindings().stream().map(Binding::queue).sorted())
        .forEach(queue -> visit(queue, errors));
  }

  private void visit(String queue, ConfigErrors errors) {
    if (path.contains(queue)) {
      report(path.subList(path.indexOf(queue), path.size()), errors);
    } else if (visited.add(queue)) {
      path.add(queue);
      successors(queue).forEach(next -> visit(next, errors));
      path.remove(path.size() - 1);
    }
  }

  private List<String> successors(String queue) {
    QueuePolicy policy = policies.of(queue);
    Destination target = policy.deadLetters();
    if (target == null) {
      return queue.length() < longestEntry ? List.of(policy.deadLetterQueue(queue)) : List.of();
    }
    if (target.isQueue()) {
      return List.of(target.name());
    }
    return topology.bindings().stream()
        .filter(binding -> binding.exchange().equals(target.name()))
        .filter(binding -> surelyMatches(binding, queue, policy.deadLetterRoutingKey()))
        .map(Binding::queue)
        .toList();
  }

  /**
   * A dead letter that keeps its routing key and headers matches the binding that first routed it.
   * A match on one of its own queue's patterns is not a cycle, since both back ends skip that
   * queue.
   */
  private boolean surelyMatches(Binding binding, String from, @Nullable String routingKey) {
    boolean ownBinding = binding.queue().equals(from);
    boolean sameKey = routingKey == null ? ownBinding : routingKey.equals(binding.key());
    return switch (requireNonNull(topology.exchanges().get(binding.exchange()))) {
      case FANOUT -> true;
      case HEADERS -> ownBinding;
      case DIRECT -> sameKey;
      case TOPIC ->
          sameKey
              || binding.key().equals("#")
              || (!ownBinding && routingKey != null && matchesPattern(binding, routingKey));
    };
  }

  private static boolean matchesPattern(Binding binding, String routingKey) {
    BindingMatcher topic = BindingMatcher.of(ExchangeType.TOPIC);
    topic.add(binding);
    List<Binding> matches = new ArrayList<>();
    topic.match(routingKey, Map.of(), matches::add);
    return !matches.isEmpty();
  }

  private void report(List<String> cycle, ConfigErrors errors) {
    String route =
        Stream.concat(cycle.stream(), cycle.stream().limit(1))
            .map(Text::quote)
            .collect(Collectors.joining(" -> "));
    List<String> keys =
        cycle.stream().flatMap(queue -> policies.deadLetterKey(queue).stream()).distinct().toList();
    errors.add(
        keys.get(keys.size() - 1),
        "closes a dead-letter cycle, %s; give one of these queues a dead-letter.queue outside it"
            .formatted(route));
  }
}
