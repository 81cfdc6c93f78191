package io.warrenmq.runtime.embedded;

import io.warrenmq.runtime.backend.model.DeathReason;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.embedded.index.Slots;
import io.warrenmq.runtime.embedded.queue.EntryTable;
import io.warrenmq.runtime.embedded.records.Body;
import io.warrenmq.runtime.embedded.records.Change;
import io.warrenmq.runtime.embedded.records.EntryState;
import io.warrenmq.runtime.embedded.records.History;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * All that a store holds, read past the public API, which shows too little to go on from after a
 * crash.
 *
 * @param copies by number
 * @param definitions each destination with whether it is paused, each binding and each declaration
 */
record StoreInspection(List<Copy> copies, Map<Object, Boolean> definitions) {
  /** A client's queue or exchange, and a mark that tells its options from any others. */
  record Declaration(Destination of, byte mark) {}

  /** Takes no turn. {@code identify} finds the message that a body is, and fails if it is none. */
  static StoreInspection of(SteppedBroker stepped, Function<Body, Copy.Message> identify) {
    Engine engine = stepped.engine;
    EntryTable entries = engine.entries;
    int[] slots =
        IntStream.iterate(
                entries.nextUsed(0), slot -> slot != Slots.NONE, slot -> entries.nextUsed(slot + 1))
            .filter(slot -> !entries.queue(slot).isDeleted())
            .toArray();
    List<Copy> copies = new ArrayList<>();
    engine.loader.load(
        slots,
        (slot, body) -> copies.add(copy(entries, slot, body, identify.apply(body))),
        () -> {});
    stepped.runWorkers();
    copies.sort(Comparator.comparingLong(copy -> copy.number));

    Map<Object, Boolean> definitions = new LinkedHashMap<>();
    engine.registry.allQueues().forEach(queue -> definitions.put(queue.address(), queue.paused));
    for (Change change : engine.registry.definitions()) {
      if (change instanceof Change.BindingDefined defined) {
        definitions.put(defined.declared() ? defined.binding().spec() : defined.binding(), false);
      } else if (change instanceof Change.QueueDefined queue && queue.options() != null) {
        definitions.put(
            new Declaration(Destination.queue(queue.name()), queue.options().declaration()[0]),
            false);
      } else if (change instanceof Change.ExchangeDefined exchange && exchange.options() != null) {
        definitions.put(
            new Declaration(
                Destination.exchange(exchange.name()), exchange.options().declaration()[0]),
            false);
      }
    }
    return new StoreInspection(copies, definitions);
  }

  private static Copy copy(EntryTable entries, int slot, Body body, Copy.Message message) {
    EntryState state = entries.state(slot);
    Copy copy = new Copy();
    copy.message = message;
    copy.at = entries.queue(slot).address();
    copy.routingKey = body.withoutBody().envelope().routingKey();
    copy.due = state.due();
    copy.immediate = entries.has(slot, EntryState.IMMEDIATE);
    copy.ttl = state.ttl();
    copy.ttlStart = state.ttlStart() == 0 ? state.due() : state.ttlStart();
    copy.priority = state.priority();
    copy.attempts = state.attempts();
    copy.failure = body.history().lastFailure();
    copy.holdsGroup = entries.has(slot, EntryState.HOLDS_GROUP);
    copy.pendingDeathReason = state.pendingDeathReason();
    copy.origin = state.origin();
    copy.number = state.number();
    copy.crashes = entries.crashes(slot);
    List<History.Death> deaths = body.history().deaths();
    if (!deaths.isEmpty()) {
      History.Death last = deaths.get(0);
      Set<String> expiredIn =
          deaths.stream()
              .takeWhile(death -> death.reason() == DeathReason.EXPIRED)
              .map(History.Death::queue)
              .collect(Collectors.toSet());
      copy.death = new Copy.Death(last.reason(), last.attempts(), last.atMicros(), expiredIn);
    }
    return copy;
  }
}
