package io.warrenmq.runtime.broker;

import io.warrenmq.InvalidValueException;
import io.warrenmq.UnknownExchangeException;
import io.warrenmq.UnknownQueueException;
import io.warrenmq.runtime.backend.Binding;
import io.warrenmq.runtime.backend.Destination;
import io.warrenmq.runtime.backend.ExchangeType;
import io.warrenmq.runtime.backend.QueuePolicy;
import io.warrenmq.runtime.backend.Topology;
import io.warrenmq.runtime.broker.records.Change;
import io.warrenmq.runtime.broker.records.ExchangeOptions;
import io.warrenmq.runtime.broker.records.Link;
import io.warrenmq.runtime.broker.records.QueueOptions;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The queues and exchanges that there are. Each change is written to the journal. */
final class Catalog {
  private final Engine engine;
  private final Map<String, Queue> queues = new LinkedHashMap<>();
  private final Map<String, Exchange> exchanges = new LinkedHashMap<>();
  private final List<Consumer<String>> watchers = new CopyOnWriteArrayList<>();

  /** The dead-letter queues that settings name. They may not exist yet. */
  private final Set<String> namedForDeadLetters = new HashSet<>();

  Catalog(Engine engine) {
    this.engine = engine;
  }

  /** From any thread. */
  void watch(Consumer<String> onNewQueue) {
    watchers.add(onNewQueue);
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

  Queue queue(String name) {
    Queue queue = queues.get(name);
    if (queue == null) {
      throw new UnknownQueueException("There is no " + Destination.queue(name));
    }
    return queue;
  }

  /** A queue, or an exchange's holder. */
  Queue queueOf(Destination destination) {
    return destination.isQueue() ? queue(destination.name()) : exchange(destination.name()).holder;
  }

  Queue ensureQueue(String name) {
    return ensureQueue(name, null);
  }

  /** The options are for a queue that does not exist yet. */
  Queue ensureQueue(String name, @Nullable QueueOptions options) {
    Queue queue = queues.get(name);
    if (queue == null) {
      queue = addQueue(newQueue(options != null && !options.lifetime().durable()), name, options);
      save(queue);
      watchers.forEach(watcher -> Callbacks.run(() -> watcher.accept(name)));
    }
    return queue;
  }

  /** Where these dead letters are kept. A temporary queue that has the name would lose them. */
  Queue ensureDeadLetterQueue(Queue from) {
    Queue queue = ensureQueue(from.policy().deadLetterQueue(from.name()));
    while (queue.temporary && !from.temporary) {
      queue = ensureQueue(QueuePolicy.DEFAULT.deadLetterQueue(queue.name()));
    }
    return queue;
  }

  /** Whether a queue's dead letters are to be kept under this name. */
  boolean awaitsDeadLetters(String name) {
    Queue from = queues.get(name.substring(0, Math.max(0, name.lastIndexOf('.'))));
    return namedForDeadLetters.contains(name)
        || (from != null
            && from.rules().keepsDeadLetters()
            && from.policy().deadLetterQueue(from.name()).equals(name));
  }

  Exchange ensureExchange(String name, ExchangeType type, ExchangeOptions options) {
    if (!exchanges.containsKey(name)) {
      save(addExchange(newQueue(!options.durable()), name, type, options).holder);
    }
    return exchange(name);
  }

  private Queue newQueue(boolean temporary) {
    return new Queue(engine, engine.ledger.nextNumber(), temporary);
  }

  /** Returns the bindings that it removed. */
  void declare(Topology topology) {
    new TreeSet<>(topology.queues()).forEach(this::declareQueue);
    new TreeMap<>(topology.exchanges()).forEach(this::declareExchange);
    for (Binding binding : topology.bindings()) {
      declareQueue(binding.queue());
      engine.bindings.bind(Link.toQueue(binding), true);
    }
  }

  List<Binding> prune(Topology topology) {
    List<Link> stale =
        engine.bindings.stored().stream()
            .filter(
                stored ->
                    stored.declared() && !topology.bindings().contains(stored.link().binding()))
            .map(Change.BindingDefined::link)
            .toList();
    stale.forEach(engine.bindings::unbind);
    return stale.stream().map(Link::binding).toList();
  }

  private void declareQueue(String name) {
    Queue queue = ensureQueue(name);
    queue.declared = true;
    if (queue.options() != null) {
      save(addQueue(queue, name, null));
    }
  }

  private void declareExchange(String name, ExchangeType type) {
    Exchange old = exchanges.get(name);
    if (old == null || old.type != type || old.options != null) {
      save(addExchange(old == null ? newQueue(false) : old.holder, name, type, null).holder);
    }
    exchange(name).holder.declared = true;
  }

  void declareTemporary(String name, List<Binding> bindings) {
    if (queues.containsKey(name)) {
      throw new InvalidValueException(
          "The " + Destination.queue(name) + " exists, so no temporary queue can have its name");
    }
    bindings.forEach(binding -> exchange(binding.exchange()));
    addQueue(newQueue(true), name, null);
    bindings.forEach(binding -> engine.bindings.bind(Link.toQueue(binding), true));
  }

  void setPaused(Queue queue, boolean paused) {
    queue.paused = paused;
    save(queue);
  }

  void save(Queue queue) {
    if (!queue.temporary) {
      engine.ledger.define(definitionOf(queue));
    }
  }

  /** Removes a queue or an exchange at once, and then frees its entries. */
  void delete(Queue queue, Runnable freed) {
    if (queue.isDeleted()) {
      freed.run();
      return;
    }
    queue.markDeleted();
    engine.bindings.unbindAll(queue.address());
    (queue.isExchange() ? exchanges : queues).remove(queue.name());
    if (!queue.temporary) {
      engine.ledger.write(new Change.Undefined(queue.id));
    }
    engine.sweeps.empty(queue, freed);
  }

  // The two below change memory alone, and so serve replay as well.

  Queue addQueue(Queue queue, String name, @Nullable QueueOptions options) {
    Rules rules;
    if (options != null && !engine.settings.namedQueues().test(name)) {
      rules = Rules.of(options);
    } else {
      QueuePolicy policy = engine.settings.policies().apply(name);
      rules = queue.temporary && options == null ? Rules.temporary(policy) : Rules.of(policy);
    }
    queue.define(
        Destination.queue(name),
        rules,
        options,
        options == null ? 0 : options.declaration().length);
    queues.put(name, queue);
    Destination deadLetters = rules.policy().deadLetters();
    if (deadLetters != null && deadLetters.isQueue()) {
      namedForDeadLetters.add(deadLetters.name());
    }
    return queue;
  }

  Exchange addExchange(
      Queue holder, String name, ExchangeType type, @Nullable ExchangeOptions options) {
    holder.define(
        Destination.exchange(name),
        Rules.of(QueuePolicy.DEFAULT),
        null,
        options == null ? 0 : options.declaration().length);
    Exchange exchange = new Exchange(holder, type, options);
    exchanges.put(name, exchange);
    engine.bindings.reroute(exchange);
    return exchange;
  }

  /** The records that would make all of this again, bindings included. */
  List<Change> definitions() {
    Stream<Change> ends =
        allQueues().stream().filter(queue -> !queue.temporary).map(this::definitionOf);
    return Stream.concat(ends, engine.bindings.stored().stream()).toList();
  }

  private Change definitionOf(Queue queue) {
    if (!queue.isExchange()) {
      return new Change.QueueDefined(queue.id, queue.name(), queue.paused, queue.options());
    }
    Exchange exchange = exchange(queue.name());
    return new Change.ExchangeDefined(
        queue.id, queue.name(), exchange.type, queue.paused, exchange.options);
  }
}
