package io.warrenmq.runtime.observe;

import io.warrenmq.runtime.backend.metrics.Monitor.QueueReading;
import io.warrenmq.runtime.backend.metrics.Totals;
import io.warrenmq.runtime.backend.policy.QueuePolicy;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Decides which queues have meters of their own, and adds up the rest. Queues can be made at run
 * time, so nothing else bounds their number. A queue keeps its tag for as long as it exists.
 */
final class QueueTags {
  private static final int MAX_UNDECLARED = 500;
  private static final String OTHERS = "(other)";

  private final Set<String> declared = new HashSet<>();
  private Set<String> undeclared = Set.of();
  private Set<Totals> rest = Set.of();

  /** The counts of deleted queues under {@code (other)}, kept since a counter must not fall. */
  private QueueFigures.Counts deleted = QueueFigures.Counts.NONE;

  /** The channels' queues and their usual dead-letter queues always have their own meters. */
  QueueTags(Set<String> declaredQueues) {
    for (String name : declaredQueues) {
      declared.add(name);
      declared.add(QueuePolicy.DEFAULT.deadLetterQueue(name));
    }
  }

  /** The figures of one reading, by tag. */
  Map<String, QueueFigures> group(List<QueueReading> queues) {
    Set<String> named =
        queues.stream()
            .map(queue -> queue.stats().name())
            .filter(undeclared::contains)
            .collect(Collectors.toCollection(HashSet::new));
    Set<Totals> summed = new HashSet<>();
    Map<String, QueueFigures> byTag = new HashMap<>();
    for (QueueReading queue : queues) {
      String name = queue.stats().name();
      boolean own = declared.contains(name) || named.contains(name);
      if (!own
          && named.size() < MAX_UNDECLARED
          && !rest.contains(queue.totals())
          && !name.equals(OTHERS)) {
        own = named.add(name);
      }
      if (!own) {
        summed.add(queue.totals());
      }
      byTag.merge(own ? name : OTHERS, QueueFigures.of(queue), QueueFigures::plus);
    }
    for (Totals totals : rest) {
      if (!summed.contains(totals)) {
        deleted = deleted.plus(QueueFigures.Counts.of(totals));
      }
    }
    undeclared = named;
    rest = summed;
    byTag.computeIfPresent(
        OTHERS, (tag, sum) -> new QueueFigures(sum.levels(), sum.counts().plus(deleted)));
    return byTag;
  }
}
