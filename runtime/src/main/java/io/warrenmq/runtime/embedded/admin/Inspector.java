package io.warrenmq.runtime.embedded.admin;

import io.warrenmq.MessageState;
import io.warrenmq.runtime.backend.ability.Inspection;
import io.warrenmq.runtime.backend.metrics.Monitor;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.embedded.loop.BrokerCalls;
import io.warrenmq.runtime.embedded.queue.EntryTable;
import io.warrenmq.runtime.embedded.queue.QueueState;
import io.warrenmq.runtime.embedded.records.Body;
import io.warrenmq.runtime.embedded.send.KeyChanges;
import io.warrenmq.runtime.embedded.storage.BodyLoader;
import io.warrenmq.runtime.embedded.storage.RecordWriter;
import io.warrenmq.runtime.embedded.topology.QueueRegistry;
import java.util.concurrent.CompletableFuture;
import java.util.function.ObjIntConsumer;

/**
 * What the Dev UI needs beyond the API. Ids have no index, so a message is looked for only near the
 * head of its state, which is all that the Dev UI shows.
 */
public record Inspector(
    BrokerCalls calls,
    EntryTable entries,
    QueueRegistry registry,
    QueueCounts counts,
    QueueScanner scanner,
    KeyChanges keyChanges,
    RecordWriter writer)
    implements Inspection {
  private static final int MAX_SEARCHED = 4096;
  private static final long LONG_AGO = 0;

  @Override
  public CompletableFuture<Layout> layout() {
    return calls.read(
        () ->
            new Layout(
                registry.queues().stream()
                    .map(it -> new Monitor.QueueReading(counts.of(it), it.totals))
                    .toList(),
                registry.exchanges().stream()
                    .map(it -> new ExchangeView(it.type, counts.of(it.delayedMessages)))
                    .toList(),
                registry.bindings.all().stream()
                    .map(binding -> new Edge(binding.spec(), binding.target()))
                    .toList()));
  }

  @Override
  public CompletableFuture<Boolean> runNow(Destination destination, String id) {
    return change(
        destination,
        MessageState.DELAYED,
        id,
        (queue, slot) -> keyChanges.reschedule(queue, slot, LONG_AGO));
  }

  @Override
  public CompletableFuture<Boolean> remove(Destination destination, MessageState state, String id) {
    return change(destination, state, id, (queue, slot) -> writer.remove(slot));
  }

  private CompletableFuture<Boolean> change(
      Destination destination, MessageState state, String id, ObjIntConsumer<QueueState> action) {
    return calls.start(
        answer -> {
          QueueCursor cursor = scanner.inState(registry.queueOf(destination), state);
          Search search = new Search(cursor.queue(), id, action);
          scanner.read(
              cursor,
              BodyLoader.BATCH_ENTRIES,
              search,
              search::isOver,
              () -> answer.give(search.changed));
        });
  }

  private final class Search implements BodyLoader.Visitor {
    private final QueueState queue;
    private final String id;
    private final ObjIntConsumer<QueueState> action;
    private int searched;
    private boolean changed;

    Search(QueueState queue, String id, ObjIntConsumer<QueueState> action) {
      this.queue = queue;
      this.id = id;
      this.action = action;
    }

    boolean isOver() {
      return changed || searched >= MAX_SEARCHED;
    }

    @Override
    public boolean visit(int slot, Body body) {
      searched++;
      if (!changed && body.id().toString().equals(id) && takeBack(slot)) {
        action.accept(queue, slot);
        changed = true;
      }
      return true;
    }

    /** The entry may have moved on while its body was read. */
    private boolean takeBack(int slot) {
      return !queue.isDeleted()
          && entries.queue(slot) == queue
          && entries.isWaiting(slot)
          && queue.takeBack(slot);
    }
  }
}
