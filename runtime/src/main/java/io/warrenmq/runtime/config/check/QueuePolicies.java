package io.warrenmq.runtime.config.check;

import static java.util.Objects.requireNonNull;

import io.warrenmq.InvalidValueException;
import io.warrenmq.Limits;
import io.warrenmq.runtime.backend.model.Topology;
import io.warrenmq.runtime.backend.policy.QueuePolicy;
import io.warrenmq.runtime.config.QueueConfig;
import io.warrenmq.runtime.config.QueueKeys;
import io.warrenmq.runtime.config.WarrenConfig;
import io.warrenmq.runtime.config.check.PolicyReader.Layer;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;

/** The policy of every queue, whether a channel declares it or it is first named at run time. */
public final class QueuePolicies {
  private final Map<String, QueueConfig> entries;
  private final Layer defaults;

  /** Each queue that a {@code dead-letter.queue} names, with the key of such a setting. */
  private final Map<String, String> deadLetterQueues;

  public QueuePolicies(WarrenConfig config) {
    entries = new TreeMap<>(config.queues());
    defaults = new Layer(config.defaults(), setting -> QueueKeys.DEFAULTS + setting);
    deadLetterQueues = named("dead-letter.queue", QueueConfig::deadLetterQueue);
  }

  public QueuePolicy of(String queue) {
    return read(queue, new ConfigErrors());
  }

  /** Whether the queue has settings of its own. */
  public boolean names(String queue) {
    return QueueKeys.entriesFor(queue).stream().anyMatch(entries::containsKey);
  }

  public void check(ConfigErrors errors) {
    new PolicyReader(List.of(), defaults, false, errors).read();
    for (String entry : entriesNotFor(namedEntries())) {
      read(entry, errors);
    }
    for (String queue : namedEntries()) {
      read(queue, errors);
      try {
        Limits.checkName("queue name", queue);
      } catch (InvalidValueException e) {
        errors.add(QueueKeys.keyOf(queue, "*"), "is not allowed: " + e.getMessage());
      }
    }
    new DeadLetterCycles(this, new Topology(Set.of(), Map.of(), Set.of())).check(errors);
  }

  Map<String, String> deadLetterQueues() {
    return deadLetterQueues;
  }

  /** Each exchange that a {@code dead-letter.exchange} names, with the key of such a setting. */
  Map<String, String> deadLetterExchanges() {
    return named("dead-letter.exchange", QueueConfig::deadLetterExchange);
  }

  /** The entries of {@code quarkus.warren.queues} that apply to none of these queues. */
  Set<String> entriesNotFor(Collection<String> queues) {
    Set<String> rest = new TreeSet<>(entries.keySet());
    queues.forEach(queue -> QueueKeys.entriesFor(queue).forEach(rest::remove));
    return rest;
  }

  /** The key that decides where this queue's dead letters go, if one does. */
  Optional<String> deadLetterKey(String queue) {
    if (of(queue).deadLetters() == null) {
      return Optional.empty();
    }
    for (Layer layer : withDefaults(layers(queue))) {
      if (layer.config().deadLetterQueue().isPresent()) {
        return Optional.of(layer.keys().apply("dead-letter.queue"));
      }
      if (layer.config().deadLetterExchange().isPresent()) {
        return Optional.of(layer.keys().apply("dead-letter.exchange"));
      }
    }
    return Optional.empty();
  }

  private List<String> namedEntries() {
    return entries.keySet().stream().filter(entry -> !QueueKeys.isVariable(entry)).toList();
  }

  private QueuePolicy read(String queue, ConfigErrors errors) {
    boolean holdsDeadLetters =
        queue.endsWith(QueuePolicy.DEAD_SUFFIX) || deadLetterQueues.containsKey(queue);
    return new PolicyReader(layers(queue), defaults, holdsDeadLetters, errors).read();
  }

  private List<Layer> layers(String queue) {
    return QueueKeys.entriesFor(queue).stream()
        .filter(entries::containsKey)
        .map(this::layer)
        .toList();
  }

  private List<Layer> withDefaults(List<Layer> own) {
    return Stream.concat(own.stream(), Stream.of(defaults)).toList();
  }

  private Layer layer(String entry) {
    return new Layer(
        requireNonNull(entries.get(entry)), setting -> QueueKeys.keyOf(entry, setting));
  }

  private Map<String, String> named(
      String setting, Function<QueueConfig, Optional<String>> getter) {
    Map<String, String> keysByName = new TreeMap<>();
    for (Layer layer : withDefaults(entries.keySet().stream().map(this::layer).toList())) {
      String key = layer.keys().apply(setting);
      getter.apply(layer.config()).ifPresent(name -> keysByName.put(name.strip(), key));
    }
    return keysByName;
  }
}
