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
    // The list grows while it is walked. Each exchange is followed once, so a cycle of exchanges
    // ends.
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
  public void bind(StoredBinding link, boolean declared) {
    registry.queueOf(link.source());
    registry.queueOf(link.target());
    Change.BindingDefined old = all.get(link);
    if (old == null || (declared && !old.declared())) {
      Change.BindingDefined binding =
          new Change.BindingDefined(old == null ? writer.nextNumber() : old.id(), link, declared);
      add(binding);
      if (isStored(link)) {
        writer.define(binding);
      }
    }
  }

  /** Writes no record, so replay uses it too. */
  public void add(Change.BindingDefined binding) {
    StoredBinding link = binding.link();
    if (all.put(link, binding) == null) {
      bySource.computeIfAbsent(link.source(), unused -> new LinkedHashSet<>()).add(link);
      byTarget.computeIfAbsent(link.target(), unused -> new LinkedHashSet<>()).add(link);
      sourceOf(link).matcherFor(link).add(link.binding());
      entries.account(bytesOf(link));
    }
  }

  public void unbind(StoredBinding link) {
    Change.BindingDefined binding = all.remove(link);
    if (binding == null) {
      return;
    }
    if (isStored(link)) {
      writer.write(new Change.Undefined(binding.id()));
    }
    bySource.computeIfPresent(link.source(), (source, bindings) -> without(bindings, link));
    byTarget.computeIfPresent(link.target(), (target, bindings) -> without(bindings, link));
    entries.account(-bytesOf(link));
    Exchange source = sourceOf(link);
    source.matcherFor(link).remove(link.binding());
    if (source.options != null && source.options.autoDelete() && !isInUse(source)) {
      autoDelete(source);
    }
  }

  /**
   * A loop instead of recursion: one deletion may cause another, in a chain deeper than the stack.
   */
  private void autoDelete(Exchange exchange) {
    toDelete.add(exchange);
    if (toDelete.size() == 1) {
      for (; !toDelete.isEmpty(); toDelete.removeFirst()) {
        registry.delete(toDelete.getFirst().delayedMessages, () -> {});
      }
    }
  }

  private static @Nullable Set<StoredBinding> without(
      Set<StoredBinding> bindings, StoredBinding link) {
    bindings.remove(link);
    return bindings.isEmpty() ? null : bindings;
  }

  /** An estimate of its memory. A topic matcher has a node for each word of a key. */
  private static long bytesOf(StoredBinding link) {
    return 600 + 40L * link.binding().key().length() + 300L * link.binding().headers().size();
  }

  /** Removes the bindings to and from a queue or an exchange that is being deleted. */
  void unbindAll(Destination end) {
    List.copyOf(byTarget.getOrDefault(end, Set.of())).forEach(this::unbind);
    List.copyOf(bySource.getOrDefault(end, Set.of())).forEach(this::unbind);
  }

  /** Gives a redefined exchange the bindings of the one that it replaces. */
  void rebind(Exchange exchange) {
    for (StoredBinding link : bySource.getOrDefault(exchange.delayedMessages.address(), Set.of())) {
      exchange.matcherFor(link).add(link.binding());
    }
  }

  public boolean isInUse(Exchange exchange) {
    return bySource.containsKey(exchange.delayedMessages.address());
  }

  public boolean exists(StoredBinding link) {
    return all.containsKey(link);
  }

  public boolean isDeclared(StoredBinding link) {
    return all.containsKey(link) && all.get(link).declared();
  }

  public List<StoredBinding> all() {
    return List.copyOf(all.keySet());
  }

  public List<Change.BindingDefined> stored() {
    return all.values().stream().filter(binding -> isStored(binding.link())).toList();
  }

  private boolean isStored(StoredBinding link) {
    return !sourceOf(link).delayedMessages.temporary && !registry.queueOf(link.target()).temporary;
  }

  private Exchange sourceOf(StoredBinding link) {
    return registry.exchange(link.binding().exchange());
  }
}
