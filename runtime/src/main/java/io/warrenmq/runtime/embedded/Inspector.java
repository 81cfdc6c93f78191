package io.warrenmq.runtime.embedded;

import io.warrenmq.MessageState;
import io.warrenmq.runtime.backend.ability.Inspection;
import io.warrenmq.runtime.backend.metrics.Monitor;
import io.warrenmq.runtime.backend.model.Destination;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;
import java.util.function.ObjIntConsumer;

/**
 * What the Dev UI needs beyond the API. Ids have no index, so a message is looked for only near the
 * head of its state, which is all that the Dev UI shows.
 */
final class Inspector implements Inspection {
  private static final int MOST_SEARCHED = 4096;

  private final Engine engine;

  Inspector(Engine engine) {
    this.engine = engine;
  }

  @Override
  public CompletableFuture<Layout> layout() {
    return engine.calls.read(
        () ->
            new Layout(
                engine.registry.queues().stream()
                    .map(it -> new Monitor.QueueReading(QueueCounts.of(engine, it), it.totals))
                    .toList(),
                engine.registry.allQueues().stream()
                    .filter(QueueState::isExchange)
                    .map(
                        delayedMessages ->
                            new ExchangeView(
                                engine.registry.exchange(delayedMessages.name()).type,
                                QueueCounts.of(engine, delayedMessages)))
                    .toList(),
                engine.bindings.bindings().stream()
                    .map(link -> new Edge(link.binding(), link.target()))
                    .toList()));
  }

  @Override
  public CompletableFuture<Boolean> runNow(Destination destination, String id) {
    return change(
        destination,
        MessageState.DELAYED,
        id,
        (queue, slot) -> engine.keys.reschedule(queue, slot, engine.freshNow()));
  }

  @Override
  public CompletableFuture<Boolean> remove(Destination destination, MessageState state, String id) {
    return change(destination, state, id, (queue, slot) -> engine.writer.remove(slot));
  }

  private CompletableFuture<Boolean> change(
      Destination destination, MessageState state, String id, ObjIntConsumer<QueueState> action) {
    return engine.calls.start(
        answer -> {
          QueueCursor cursor = QueueCursor.of(engine, engine.registry.queueOf(destination), state);
          new Search(cursor, id, slot -> action.accept(cursor.queue(), slot), answer).step();
        });
  }

  private final class Search {
    private final QueueCursor cursor;
    private final String id;
    private final IntConsumer action;
    private final BrokerCalls.Answer<Boolean> answer;
    private int searched;
    private boolean changed;

    Search(QueueCursor cursor, String id, IntConsumer action, BrokerCalls.Answer<Boolean> answer) {
      this.cursor = cursor;
      this.id = id;
      this.action = action;
      this.answer = answer;
    }

    void step() {
      if (changed || cursor.isDone() || searched >= MOST_SEARCHED) {
        answer.give(changed);
        return;
      }
      int[] slots = cursor.next(BodyLoader.BATCH_ENTRIES);
      searched += slots.length;
      engine.loader.load(
          slots,
          (slot, body) -> {
            if (!changed && body.id().toString().equals(id) && takeBack(slot)) {
              action.accept(slot);
              changed = true;
            }
            return true;
          },
          () -> engine.later(this::step));
    }

    /** The entry may have moved on while its body was read. */
    private boolean takeBack(int slot) {
      QueueState queue = cursor.queue();
      return !queue.isDeleted()
          && engine.entries.queue(slot) == queue
          && engine.keys.isWaiting(slot)
          && queue.takeBack(slot);
    }
  }
}
