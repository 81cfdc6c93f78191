package io.warrenmq.runtime.config.check;

import io.warrenmq.runtime.backend.model.Topology;
import io.warrenmq.runtime.backend.policy.QueuePolicy;
import io.warrenmq.runtime.config.QueueKeys;
import io.warrenmq.runtime.config.Spelling;
import io.warrenmq.runtime.config.WarrenConfig;
import io.warrenmq.runtime.support.Text;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jboss.logging.Logger;

/**
 * Compares the queues and exchanges that settings name with those that channels declare. An
 * undeclared name may be used at run time, so it is refused only if it looks like a typo of a
 * declared one.
 */
public final class DeclaredNames {
  private static final Logger LOG = Logger.getLogger(DeclaredNames.class);

  private final QueuePolicies policies;
  private final List<String> runTimeQueues;
  private final Topology topology;

  public DeclaredNames(WarrenConfig config, Topology topology) {
    this.policies = new QueuePolicies(config);
    this.runTimeQueues =
        config.runTimeQueues().orElse(List.of()).stream().map(String::strip).toList();
    this.topology = topology;
  }

  public void check() {
    ConfigErrors errors = new ConfigErrors();
    checkEntries(errors);
    checkDeadLetterQueues(errors);
    policies.deadLetterExchanges().forEach((name, key) -> checkExchange(name, key, errors));
    new DeadLetterCycles(policies, topology).check(errors);
    errors.throwIfAny();
  }

  private void checkEntries(ConfigErrors errors) {
    Set<String> known = new HashSet<>(topology.queues());
    known.addAll(runTimeQueues);
    known.addAll(policies.deadLetterQueues().keySet());
    Stream.concat(List.copyOf(known).stream(), topology.exchanges().keySet().stream())
        .forEach(name -> known.add(name + QueuePolicy.DEAD_SUFFIX));
    for (String entry : policies.entriesNotFor(known)) {
      String key = QueueKeys.keyOf(entry, "*");
      String name = QueueKeys.nameOf(entry);
      Optional<String> meant = Spelling.meant(name, known);
      if (meant.isPresent()) {
        errors.add(key, misspelt(meant.get()));
      } else if (Spelling.nearest(name, topology.exchanges().keySet(), 0).isPresent()) {
        errors.add(
            key,
            "names an exchange, which has no policy; name the queues bound to it, or list the name"
                + " in quarkus.warren.run-time-queues if it is also a queue's");
      } else {
        LOG.infof(
            "No channel uses the queue of %s; it applies once that queue is used",
            Text.oneLine(key));
      }
    }
  }

  private void checkDeadLetterQueues(ConfigErrors errors) {
    for (var named : policies.deadLetterQueues().entrySet()) {
      String queue = named.getKey();
      if (!topology.queues().contains(queue) && !runTimeQueues.contains(queue)) {
        Spelling.meant(queue, topology.queues())
            .ifPresent(meant -> errors.add(named.getValue(), misspelt(meant)));
      }
    }
  }

  private void checkExchange(String exchange, String key, ConfigErrors errors) {
    Set<String> declared = topology.exchanges().keySet();
    if (declared.contains(exchange)) {
      return;
    }
    String fault = "names the exchange " + Text.quote(exchange) + ", which no channel declares";
    Optional<String> meant = Spelling.meant(exchange, declared);
    if (meant.isPresent()) {
      errors.add(key, fault + "; did you mean " + Text.quote(meant.get()) + "?");
    } else {
      LOG.warnf(
          "%s %s; what it cannot route goes to the queue's own .dead queue",
          Text.oneLine(key), fault);
    }
  }

  private static String misspelt(String meant) {
    return "names a queue that no channel uses; did you mean %s? If not, list the name in quarkus.warren.run-time-queues"
        .formatted(Text.quote(meant));
  }
}
