package io.warrenmq.runtime.embedded.topology;

import io.warrenmq.InvalidValueException;
import io.warrenmq.UnknownExchangeException;
import io.warrenmq.UnknownQueueException;
import io.warrenmq.runtime.backend.model.Binding;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.ExchangeType;
import io.warrenmq.runtime.backend.model.Topology;
import io.warrenmq.runtime.backend.policy.QueuePolicy;
import io.warrenmq.runtime.embedded.delivery.QueueDeliveries;
import io.warrenmq.runtime.embedded.loop.BrokerStatus;
import io.warrenmq.runtime.embedded.loop.Callbacks;
import io.warrenmq.runtime.embedded.queue.EffectivePolicy;
import io.warrenmq.runtime.embedded.queue.EntryTable;
import io.warrenmq.runtime.embedded.queue.QueueState;
import io.warrenmq.runtime.embedded.records.Change;
import io.warrenmq.runtime.embedded.records.ExchangeOptions;
import io.warrenmq.runtime.embedded.records.QueueOptions;
import io.warrenmq.runtime.embedded.records.StoredBinding;
import io.warrenmq.runtime.embedded.storage.RecordWriter;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All queues and exchanges, by name. Each change to a durable one is written to the journal. */
public final class QueueRegistry {
  public final Bindings bindings;

  private final RecordWriter writer;
  private final BrokerStatus status;
  private final Function<String, QueuePolicy> policies;
  private final Predicate<String> namedInSettings;
  private final QueueState.Factory factory;
  private final Function<QueueState, QueueDeliveries> newDeliveries;
  private final BiConsumer<QueueState, Runnable> emptyQueue;
  private final Map<String, QueueState> queues = new LinkedHashMap<>();
  private final Map<String, Exchange> exchanges = new LinkedHashMap<>();
  private final List<Consumer<String>> watchers = new CopyOnWriteArrayList<>();

  /** The dead-letter queues that settings name. They may not exist yet. */
  private final Set<String> namedForDeadLetters = new HashSet<>();

  public QueueRegistry(
      EntryTable entries,
      RecordWriter writer,
      BrokerStatus status,
      Function<String, QueuePolicy> policies,
      Predicate<String> namedInSettings,
      QueueState.Factory factory,
      Function<QueueState, QueueDeliveries> newDeliveries,
      BiConsumer<QueueState, Runnable> emptyQueue) {
    this.writer = writer;
    this.status = status;
    this.policies = policies;
    this.namedInSettings = namedInSettings;
    this.factory = factory;
    this.newDeliveries = newDeliveries;
    this.emptyQueue = emptyQueue;
    bindings = new Bindings(this, entries, writer);
  }

  /** Any thread may call it. */
  public void watch(Consumer<String> onNewQueue) {
    watchers.add(onNewQueue);
  }

  public Collection<QueueState> queues() {
    return queues.values();
  }

  public Collection<Exchange> exchanges() {
    return exchanges.values();
  }

  /** The queues, and each exchange's queue of delayed messages. */
  public List<QueueState> allQueues() {
    return Stream.concat(
            queues.values().stream(), exchanges.values().stream().map(e -> e.delayedMessages))
        .toList();
  }

  public @Nullable QueueState findQueue(String name) {
    return queues.get(name);
  }

  public @Nullable Exchange findExchange(String name) {
    return exchanges.get(name);
  }

  public Exchange exchange(String name) {
    Exchange exchange = exchanges.get(name);
    if (exchange == null) {
      throw new UnknownExchangeException("There is no " + Destination.exchange(name));
    }
    return exchange;
  }

  public QueueState queue(String name) {
    QueueState queue = queues.get(name);
    if (queue == null) {
      throw new UnknownQueueException("There is no " + Destination.queue(name));
    }
    return queue;
  }

  /** A queue, or an exchange's queue of delayed messages. */
  public QueueState queueOf(Destination destination) {
    return destination.isQueue()
        ? queue(destination.name())
        : exchange(destination.name()).delayedMessages;
  }

  public QueueState ensureQueue(String name) {
    return ensureQueue(name, null);
  }

  /** The options are for a queue that does not exist yet. */
  public QueueState ensureQueue(String name, @Nullable QueueOptions options) {
    QueueState queue = queues.get(name);
    if (queue == null) {
      queue = addQueue(newQueue(options != null && !options.lifetime().durable()), name, options);
      save(queue);
      watchers.forEach(watcher -> Callbacks.run(() -> watcher.accept(name)));
    }
    return queue;
  }

  public @Nullable QueueState findDeadLetterQueue(QueueState from) {
    return queues.get(from.policy().deadLetterQueue(from.name()));
  }

  /** The queue for these dead letters. It skips a temporary one, which would lose them. */
  public QueueState ensureDeadLetterQueue(QueueState from) {
    QueueState queue = ensureQueue(from.policy().deadLetterQueue(from.name()));
    while (queue.temporary && !from.temporary) {
      queue = ensureQueue(QueuePolicy.DEFAULT.deadLetterQueue(queue.name()));
    }
    return queue;
  }

  /** Whether this is the name of some queue's dead-letter queue. */
  public boolean awaitsDeadLetters(String name) {
    QueueState from = queues.get(name.substring(0, Math.max(0, name.lastIndexOf('.'))));
    return namedForDeadLetters.contains(name)
        || (from != null
            && from.effectivePolicy().keepsAllDeadLetters()
            && from.policy().deadLetterQueue(from.name()).equals(name));
  }

  public Exchange ensureExchange(String name, ExchangeType type, ExchangeOptions options) {
    if (!exchanges.containsKey(name)) {
      save(addExchange(newQueue(!options.durable()), name, type, options));
    }
    return exchange(name);
  }

  private QueueState newQueue(boolean temporary) {
    return factory.create(writer.nextNumber(), temporary);
  }

  public void declare(Topology topology) {
    new TreeSet<>(topology.queues()).forEach(this::declareQueue);
    new TreeMap<>(topology.exchanges()).forEach(this::declareExchange);
    for (Binding binding : topology.bindings()) {
      declareQueue(binding.queue());
      bindings.bind(StoredBinding.toQueue(binding), true);
    }
  }

  /** Returns the bindings that it removed. */
  public List<Binding> prune(Topology topology) {
    List<StoredBinding> stale =
        bindings.stored().stream()
            .filter(
                stored ->
                    stored.declared() && !topology.bindings().contains(stored.binding().spec()))
            .map(Change.BindingDefined::binding)
            .toList();
    stale.forEach(bindings::unbind);
    return stale.stream().map(StoredBinding::spec).toList();
  }

  private void declareQueue(String name) {
    QueueState queue = ensureQueue(name);
    queue.declared = true;
    if (queue.options() != null) {
      save(addQueue(queue, name, null));
    }
  }

  private void declareExchange(String name, ExchangeType type) {
    Exchange old = exchanges.get(name);
    if (old == null || old.type != type || old.options != null) {
      QueueState delayedMessages = old == null ? newQueue(false) : old.delayedMessages;
      save(addExchange(delayedMessages, name, type, null));
    }
    exchange(name).delayedMessages.declared = true;
  }

  public void declareTemporary(String name, List<Binding> toQueue) {
    if (queues.containsKey(name)) {
      throw new InvalidValueException(
          "The " + Destination.queue(name) + " exists, so no temporary queue can have its name");
    }
    toQueue.forEach(binding -> exchange(binding.exchange()));
    addQueue(newQueue(true), name, null);
    toQueue.forEach(binding -> bindings.bind(StoredBinding.toQueue(binding), true));
  }

  public void setPaused(QueueState queue, boolean paused) {
    queue.paused = paused;
    save(queue);
  }

  public void save(QueueState queue) {
    if (!queue.temporary) {
      writer.define(definitionOf(queue));
    }
  }

  /** Removes a queue or an exchange at once, and then frees its entries. */
  public void delete(QueueState queue, Runnable freed) {
    if (queue.isDeleted()) {
      freed.run();
      return;
    }
    queue.markDeleted();
    if (queue.isExchange()) {
      status.exchangeDeleted();
    }
    bindings.unbindAll(queue.address());
    (queue.isExchange() ? exchanges : queues).remove(queue.name());
    if (!queue.temporary) {
      writer.write(new Change.Undefined(queue.id));
    }
    emptyQueue.accept(queue, freed);
  }

  // addQueue and addExchange write no record, so recovery uses them too.

  public QueueState addQueue(QueueState queue, String name, @Nullable QueueOptions options) {
    EffectivePolicy effectivePolicy;
    if (options != null && !namedInSettings.test(name)) {
      effectivePolicy = EffectivePolicy.of(options);
    } else {
      QueuePolicy policy = policies.apply(name);
      effectivePolicy =
          queue.temporary && options == null
              ? EffectivePolicy.temporary(policy)
              : EffectivePolicy.of(policy);
    }
    int declarationBytes = options == null ? 0 : options.declaration().length;
    attached(queue).define(Destination.queue(name), effectivePolicy, options, declarationBytes);
    queues.put(name, queue);
    Destination deadLetters = effectivePolicy.policy().deadLetters();
    if (deadLetters != null && deadLetters.isQueue()) {
      namedForDeadLetters.add(deadLetters.name());
    }
    return queue;
  }

  /** Returns {@code delayedMessages}. */
  public QueueState addExchange(
      QueueState delayedMessages,
      String name,
      ExchangeType type,
      @Nullable ExchangeOptions options) {
    int declarationBytes = options == null ? 0 : options.declaration().length;
    EffectivePolicy policy = EffectivePolicy.of(QueuePolicy.DEFAULT);
    attached(delayedMessages).define(Destination.exchange(name), policy, null, declarationBytes);
    Exchange exchange = new Exchange(delayedMessages, type, options);
    exchanges.put(name, exchange);
    bindings.rebind(exchange);
    return delayedMessages;
  }

  private QueueState attached(QueueState queue) {
    if (!queue.isDefined()) {
      queue.attach(newDeliveries.apply(queue));
    }
    return queue;
  }

  /** The records that would recreate every durable queue, exchange and binding. */
  public List<Change> definitions() {
    Stream<Change> ends =
        allQueues().stream().filter(queue -> !queue.temporary).map(this::definitionOf);
    return Stream.concat(ends, bindings.stored().stream()).toList();
  }

  private Change definitionOf(QueueState queue) {
    if (!queue.isExchange()) {
      return new Change.QueueDefined(queue.id, queue.name(), queue.paused, queue.options());
    }
    Exchange exchange = exchange(queue.name());
    return new Change.ExchangeDefined(
        queue.id, queue.name(), exchange.type, queue.paused, exchange.options);
  }
}
