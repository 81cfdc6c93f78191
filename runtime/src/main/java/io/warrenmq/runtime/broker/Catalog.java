package io.warrenmq.runtime.broker;

import static java.util.Objects.requireNonNull;

import io.warrenmq.InvalidValueException;
import io.warrenmq.UnknownExchangeException;
import io.warrenmq.UnknownQueueException;
import io.warrenmq.runtime.backend.Binding;
import io.warrenmq.runtime.backend.Destination;
import io.warrenmq.runtime.backend.ExchangeType;
import io.warrenmq.runtime.backend.QueuePolicy;
import io.warrenmq.runtime.backend.Topology;
import io.warrenmq.runtime.broker.records.Change;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The queues, exchanges and bindings that there are. Each change is written to the journal. */
final class Catalog {
  private static final long TEMPORARY_BINDING = 0;

  private final Engine engine;
  private final Map<String, Queue> queues = new LinkedHashMap<>();
  private final Map<String, Exchange> exchanges = new LinkedHashMap<>();
  private final Map<Binding, Long> bindingIds = new LinkedHashMap<>();
  private final Map<String, Set<Binding>> bindingsByQueue = new HashMap<>();

  Catalog(Engine engine) {
    this.engine = engine;
  }

  Collection<Queue> queues() {
    return queues.values();
  }

  /** The queues, and the exchanges' holders. */
  List<Queue> allQueues() {
    return Stream.concat(queues.values().stream(), exchanges.values().stream().map(e -> e.holder))
        .toList();
  }

  @Nullable Queue findQueue(String name) {
    return queues.get(name);
  }

  @Nullable Exchange findExchange(String name) {
    return exchanges.get(name);
  }

  Exchange exchange(String name) {
    Exchange exchange = exchanges.get(name);
    if (exchange == null) {
      throw new UnknownExchangeException("There is no " + Destination.exchange(name));
    }
    return exchange;
  }

  /** A queue, or an exchange's holder. */
  Queue queueOf(Destination destination) {
    Queue queue =
        destination.isQueue()
            ? queues.get(destination.name())
            : exchange(destination.name()).holder;
    if (queue == null) {
      throw new UnknownQueueException("There is no " + destination);
    }
    return queue;
  }

  Queue ensureQueue(String name) {
    Queue queue = queues.get(name);
    if (queue == null) {
      queue = addQueue(new Queue(engine, engine.ledger().nextNumber(), false), name);
      engine.ledger().define(definitionOf(queue));
    }
    return queue;
  }

  /** The queues that an exchange picks, each once. */
  List<Queue> route(Exchange exchange, String routingKey, Map<String, Object> headers) {
    Set<Queue> targets = new LinkedHashSet<>();
    exchange.router.match(
        routingKey, headers, binding -> targets.add(requireNonNull(queues.get(binding.queue()))));
    return new ArrayList<>(targets);
  }

  List<Binding> declare(Topology topology) {
    topology.bindings().forEach(binding -> checkExchange(binding, topology.exchanges()));
    topology.queues().forEach(name -> ensureQueue(name).declared = true);
    new TreeMap<>(topology.exchanges()).forEach(this::declareExchange);
    List<Binding> stale =
        bindingIds.keySet().stream()
            .filter(binding -> isStored(binding) && !topology.bindings().contains(binding))
            .toList();
    // New ones first: a crash in between must not leave a queue with neither.
    for (Binding binding : topology.bindings()) {
      ensureQueue(binding.queue()).declared = true;
      if (!bindingIds.containsKey(binding)) {
        long id = engine.ledger().nextNumber();
        addBinding(id, binding);
        engine.ledger().define(new Change.BindingDefined(id, binding));
      }
    }
    stale.forEach(this::unbind);
    return stale;
  }

  private void checkExchange(Binding binding, Map<String, ExchangeType> declared) {
    if (!declared.containsKey(binding.exchange())) {
      exchange(binding.exchange());
    }
  }

  private void declareExchange(String name, ExchangeType type) {
    Exchange old = exchanges.get(name);
    if (old == null || old.type != type) {
      Queue holder =
          old == null ? new Queue(engine, engine.ledger().nextNumber(), false) : old.holder;
      Exchange exchange = addExchange(holder, name, type);
      if (old != null) {
        bindingIds.keySet().stream()
            .filter(binding -> binding.exchange().equals(name))
            .forEach(exchange.router::add);
      }
      engine.ledger().define(definitionOf(holder));
    }
  }

  void declareTemporary(String name, List<Binding> bindings) {
    if (queues.containsKey(name)) {
      throw new InvalidValueException(
          "The " + Destination.queue(name) + " exists, so no temporary queue can have its name");
    }
    bindings.forEach(binding -> checkExchange(binding, Map.of()));
    addQueue(new Queue(engine, engine.ledger().nextNumber(), true), name);
    bindings.stream().distinct().forEach(binding -> addBinding(TEMPORARY_BINDING, binding));
  }

  void setPaused(Queue queue, boolean paused) {
    queue.paused = paused;
    if (!queue.temporary) {
      engine.ledger().define(definitionOf(queue));
    }
  }

  /** Its entries are gone from the journal with it. The caller frees them in memory. */
  void delete(Queue queue) {
    List.copyOf(bindingsByQueue.getOrDefault(queue.name(), Set.of())).forEach(this::unbind);
    bindingsByQueue.remove(queue.name());
    queues.remove(queue.name());
    queue.markDeleted();
    if (!queue.temporary) {
      engine.ledger().write(new Change.Undefined(queue.id));
    }
  }

  private void unbind(Binding binding) {
    long id = requireNonNull(bindingIds.remove(binding));
    requireNonNull(bindingsByQueue.get(binding.queue())).remove(binding);
    exchange(binding.exchange()).router.remove(binding);
    if (id != TEMPORARY_BINDING) {
      engine.ledger().write(new Change.Undefined(id));
    }
  }

  private boolean isStored(Binding binding) {
    return bindingIds.getOrDefault(binding, TEMPORARY_BINDING) != TEMPORARY_BINDING;
  }

  // The three below change memory alone, and so serve replay as well.

  Queue addQueue(Queue queue, String name) {
    queue.define(Destination.queue(name), engine.settings.policies().apply(name));
    queues.put(name, queue);
    return queue;
  }

  Exchange addExchange(Queue holder, String name, ExchangeType type) {
    if (!holder.isDefined()) {
      holder.define(Destination.exchange(name), QueuePolicy.DEFAULT);
    }
    Exchange exchange = new Exchange(holder, type);
    exchanges.put(name, exchange);
    return exchange;
  }

  void addBinding(long id, Binding binding) {
    bindingIds.put(binding, id);
    bindingsByQueue.computeIfAbsent(binding.queue(), unused -> new LinkedHashSet<>()).add(binding);
    exchange(binding.exchange()).router.add(binding);
  }

  /** The records that would make all of this again. */
  List<Change> definitions() {
    List<Change> all = new ArrayList<>();
    allQueues().stream().filter(q -> !q.temporary).forEach(queue -> all.add(definitionOf(queue)));
    bindingIds.forEach(
        (binding, id) -> {
          if (id != TEMPORARY_BINDING) {
            all.add(new Change.BindingDefined(id, binding));
          }
        });
    return all;
  }

  private Change definitionOf(Queue queue) {
    return queue.isExchange()
        ? new Change.ExchangeDefined(
            queue.id, queue.name(), exchange(queue.name()).type, queue.paused)
        : new Change.QueueDefined(queue.id, queue.name(), queue.paused);
  }
}
