package io.warrenmq.runtime.embedded.topology;

import static java.util.Objects.requireNonNull;

import io.warrenmq.runtime.backend.model.Binding;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.backend.model.ExchangeType;
import io.warrenmq.runtime.embedded.queue.EntryTable;
import io.warrenmq.runtime.embedded.queue.QueueState;
import io.warrenmq.runtime.embedded.records.Change;
import io.warrenmq.runtime.embedded.records.StoredBinding;
import io.warrenmq.runtime.embedded.storage.RecordWriter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All bindings, and the queues that they route a message to. */
public final class Bindings {
  private final QueueRegistry registry;
  private final EntryTable entries;
  private final RecordWriter writer;
  private final Map<StoredBinding, Change.BindingDefined> all = new LinkedHashMap<>();
  private final Map<Destination, Set<StoredBinding>> bySource = new HashMap<>();
  private final Map<Destination, Set<StoredBinding>> byTarget = new HashMap<>();

  private final ArrayDeque<Exchange> toDelete = new ArrayDeque<>();

  Bindings(QueueRegistry registry, EntryTable entries, RecordWriter writer) {
    this.registry = registry;
    this.entries = entries;
    this.writer = writer;
  }

  /** Routes like AMQP's default exchange: to the queues that the keys name. */
  public List<QueueState> queuesNamed(String key, List<String> moreKeys) {
    return Stream.concat(Stream.of(key), moreKeys.stream())
        .distinct()
        .map(registry::findQueue)
        .filter(Objects::nonNull)
        .collect(Collectors.toCollection(ArrayList::new));
  }

  /** The queues that an exchange picks for the envelope's key or a further one, each once. */
  public List<QueueState> route(Exchange exchange, Envelope envelope, List<String> moreKeys) {
    Set<QueueState> targets = new LinkedHashSet<>();
    // Grows while it is walked. Each exchange is followed once, so a cycle of exchanges ends.
    List<Exchange> reached = new ArrayList<>();
    follow(exchange, envelope, moreKeys, targets, reached);
    Set<Exchange> followed = new HashSet<>();
    for (int i = 0; i < reached.size(); i++) {
      if (reached.get(i) != exchange && followed.add(reached.get(i))) {
        follow(reached.get(i), envelope, moreKeys, targets, reached);
      }
    }
    return new ArrayList<>(targets);
  }

  private void follow(
      Exchange from,
      Envelope envelope,
      List<String> moreKeys,
      Set<QueueState> targets,
      List<Exchange> reached) {
    Map<String, Object> headers = envelope.metadata().getHeaders();
    List<Binding> matches = new ArrayList<>();
    from.toQueues.match(envelope.routingKey(), headers, matches::add);
    List<String> onward = new ArrayList<>();
    from.toExchanges.match(envelope.routingKey(), headers, match -> onward.add(match.queue()));
    if (from.type == ExchangeType.DIRECT || from.type == ExchangeType.TOPIC) {
      for (String key : moreKeys) {
        from.toQueues.match(key, headers, matches::add);
        from.toExchanges.match(key, headers, match -> onward.add(match.queue()));
      }
    }
    matches.forEach(match -> targets.add(requireNonNull(registry.findQueue(match.queue()))));
    if (matches.isEmpty()
        && onward.isEmpty()
        && from.options != null
        && from.options.alternate() != null) {
      onward.add(from.options.alternate());
    }
    for (String name : onward) {
      Exchange next = registry.findExchange(name);
      if (next != null) {
        reached.add(next);
      }
    }
  }

  /** Both ends must exist. A client's binding becomes the application's if that declares it too. */
  public void bind(StoredBinding binding, boolean declared) {
    registry.queueOf(binding.source());
    registry.queueOf(binding.target());
    Change.BindingDefined old = all.get(binding);
    if (old == null || (declared && !old.declared())) {
      Change.BindingDefined definition =
          new Change.BindingDefined(
              old == null ? writer.nextNumber() : old.id(), binding, declared);
      add(definition);
      if (isStored(binding)) {
        writer.define(definition);
      }
    }
  }

  /** Writes no record, so replay uses it too. */
  public void add(Change.BindingDefined definition) {
    StoredBinding binding = definition.binding();
    if (all.put(binding, definition) == null) {
      bySource.computeIfAbsent(binding.source(), unused -> new LinkedHashSet<>()).add(binding);
      byTarget.computeIfAbsent(binding.target(), unused -> new LinkedHashSet<>()).add(binding);
      sourceOf(binding).matcherFor(binding).add(binding.spec());
      entries.account(bytesOf(binding));
    }
  }

  public void unbind(StoredBinding binding) {
    Change.BindingDefined definition = all.remove(binding);
    if (definition == null) {
      return;
    }
    if (isStored(binding)) {
      writer.write(new Change.Undefined(definition.id()));
    }
    bySource.computeIfPresent(binding.source(), (source, bindings) -> without(bindings, binding));
    byTarget.computeIfPresent(binding.target(), (target, bindings) -> without(bindings, binding));
    entries.account(-bytesOf(binding));
    Exchange source = sourceOf(binding);
    source.matcherFor(binding).remove(binding.spec());
    if (source.options != null && source.options.autoDelete() && !isInUse(source)) {
      autoDelete(source);
    }
  }

  /** Not recursive: one deletion may cause another, in a chain deeper than the stack. */
  private void autoDelete(Exchange exchange) {
    toDelete.add(exchange);
    if (toDelete.size() == 1) {
      for (; !toDelete.isEmpty(); toDelete.removeFirst()) {
        registry.delete(toDelete.getFirst().delayedMessages, () -> {});
      }
    }
  }

  private static @Nullable Set<StoredBinding> without(
      Set<StoredBinding> bindings, StoredBinding binding) {
    bindings.remove(binding);
    return bindings.isEmpty() ? null : bindings;
  }

  /** An estimate of its memory. A topic matcher has a node for each word of a key. */
  private static long bytesOf(StoredBinding binding) {
    return 600 + 40L * binding.spec().key().length() + 300L * binding.spec().headers().size();
  }

  /** Removes the bindings to and from a queue or an exchange that is being deleted. */
  void unbindAll(Destination end) {
    List.copyOf(byTarget.getOrDefault(end, Set.of())).forEach(this::unbind);
    List.copyOf(bySource.getOrDefault(end, Set.of())).forEach(this::unbind);
  }

  /** Gives a redefined exchange the bindings of the one that it replaces. */
  void rebind(Exchange exchange) {
    for (StoredBinding binding :
        bySource.getOrDefault(exchange.delayedMessages.address(), Set.of())) {
      exchange.matcherFor(binding).add(binding.spec());
    }
  }

  public boolean isInUse(Exchange exchange) {
    return bySource.containsKey(exchange.delayedMessages.address());
  }

  public boolean exists(StoredBinding binding) {
    return all.containsKey(binding);
  }

  public boolean isDeclared(StoredBinding binding) {
    return all.containsKey(binding) && all.get(binding).declared();
  }

  public List<StoredBinding> all() {
    return List.copyOf(all.keySet());
  }

  public List<Change.BindingDefined> stored() {
    return all.values().stream().filter(definition -> isStored(definition.binding())).toList();
  }

  private boolean isStored(StoredBinding binding) {
    return !sourceOf(binding).delayedMessages.temporary
        && !registry.queueOf(binding.target()).temporary;
  }

  private Exchange sourceOf(StoredBinding binding) {
    return registry.exchange(binding.spec().exchange());
  }
}
