package io.warrenmq.runtime.broker;

import io.warrenmq.MessageState;
import io.warrenmq.runtime.backend.Destination;
import io.warrenmq.runtime.backend.Micros;
import io.warrenmq.runtime.broker.records.Body;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A stored message that is being handed over to another back end.
 *
 * @param destination its queue, or the exchange that has yet to route it
 * @param attempts those spent
 * @param origin for a dead letter, where it died
 * @param drop removes it from the store; the result completes once that is on disk
 */
public record Parcel(
    Destination destination,
    Body body,
    Instant dueAt,
    int attempts,
    @Nullable Destination origin,
    Supplier<CompletableFuture<Void>> drop) {

  /** The first messages of some queue, in order. None only if the store is empty. */
  static void collect(Engine engine, Calls.Answer<List<Parcel>> answer) {
    Entries entries = engine.entries;
    Queue queue =
        engine.catalog.allQueues().stream().filter(q -> q.size() > 0).findFirst().orElse(null);
    if (queue == null) {
      answer.give(List.of());
      return;
    }
    Scan scan = new Scan(engine, queue, MessageState.READY, MessageState.DELAYED);
    int[] slots = scan.next(Long.MAX_VALUE);
    List<Parcel> parcels = new ArrayList<>();
    engine.loader.load(
        slots.length > 0 ? slots : scan.next(Long.MAX_VALUE),
        (slot, body) -> {
          long number = entries.number(slot);
          Runnable remove =
              () -> {
                if (entries.isStored(slot, number)) {
                  engine.ledger.remove(slot);
                }
              };
          Instant dueAt = Micros.toInstant(entries.due(slot));
          return parcels.add(
              new Parcel(
                  queue.address(),
                  body,
                  dueAt,
                  entries.attempts(slot),
                  entries.origin(slot),
                  () -> engine.calls.run(remove)));
        },
        () -> {
          if (parcels.isEmpty()) {
            engine.later(() -> collect(engine, answer));
          } else {
            answer.give(parcels);
          }
        });
  }
}
