package io.warrenmq.runtime.observe;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.warrenmq.BrokerFullException;
import io.warrenmq.DuplicateKeyException;
import io.warrenmq.QueueFullException;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Topology;
import io.warrenmq.runtime.telemetry.Telemetry;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Provider;
import jakarta.inject.Singleton;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** Counts the application's failed sends. */
@Singleton
public class RefusalCounters implements Telemetry.Refusals {
  /** Bounds the number of tags, since a failed send can name any destination. */
  private static final int MAX_UNDECLARED = 100;

  private static final String OTHERS = "(other)";

  private enum Reason {
    FULL,
    DUPLICATE,
    OTHER
  }

  private final Provider<MeterRegistry> registry;
  private final Map<Destination, Map<Reason, Counter>> counters = new HashMap<>();
  private int most = MAX_UNDECLARED;

  RefusalCounters(Provider<MeterRegistry> registry) {
    this.registry = registry;
  }

  /** An alert on a counter's increase misses the first refusal unless it has seen the zero. */
  synchronized void startAtZero(@Observes Topology topology) {
    most += topology.queues().size() + topology.exchanges().size();
    topology.queues().forEach(name -> countersOf(Destination.queue(name)));
    topology.exchanges().keySet().forEach(name -> countersOf(Destination.exchange(name)));
  }

  @Override
  public void count(Destination destination, Throwable reason) {
    requireNonNull(countersOf(destination).get(classify(reason))).increment();
  }

  private static Reason classify(Throwable reason) {
    if (reason instanceof BrokerFullException || reason instanceof QueueFullException) {
      return Reason.FULL;
    }
    return reason instanceof DuplicateKeyException ? Reason.DUPLICATE : Reason.OTHER;
  }

  private synchronized Map<Reason, Counter> countersOf(Destination destination) {
    boolean named = counters.size() < most || counters.containsKey(destination);
    return counters.computeIfAbsent(
        named ? destination : new Destination(destination.kind(), OTHERS), this::register);
  }

  private Map<Reason, Counter> register(Destination destination) {
    Map<Reason, Counter> byReason = new EnumMap<>(Reason.class);
    for (Reason reason : Reason.values()) {
      byReason.put(
          reason,
          Counter.builder("warren.sends.refused")
              .description("Sends of the application that failed")
              .tag("destination", destination.name())
              .tag("kind", destination.isQueue() ? "queue" : "exchange")
              .tag("reason", reason.name().toLowerCase(Locale.ROOT))
              .register(registry.get()));
    }
    return byReason;
  }
}
