package io.warrenmq.runtime.broker;

import io.warrenmq.MessageState;
import io.warrenmq.QueueStats;
import io.warrenmq.runtime.backend.Destination;
import io.warrenmq.runtime.backend.ExchangeType;
import io.warrenmq.runtime.broker.records.Link;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;
import java.util.function.ObjIntConsumer;

/**
 * What the Dev UI needs beyond the API. Ids have no index, so a message is looked for only near the
 * head of its state, which is all that the Dev UI shows.
 */
public final class Inspector {
  private static final int MOST_SEARCHED = 4096;

  /** The counts are of the messages that the exchange holds. */
  public record ExchangeView(ExchangeType type, QueueStats stats) {}

  /** Every exchange and binding, whoever made it. */
  public record Routing(List<ExchangeView> exchanges, List<Link> links) {}

  private final Engine engine;

  Inspector(Engine engine) {
    this.engine = engine;
  }

  public CompletableFuture<Routing> routing() {
    return engine.calls.read(
        () ->
            new Routing(
                engine.catalog.allQueues().stream()
                    .filter(Queue::isExchange)
                    .map(
                        holder ->
                            new ExchangeView(
                                engine.catalog.exchange(holder.name()).type,
                                Statistics.of(engine, holder)))
                    .toList(),
                engine.bindings.links()));
  }

  /** Makes a delayed message due. False if it no longer waits. */
  public CompletableFuture<Boolean> runNow(Destination destination, String id) {
    return change(
        destination,
        MessageState.DELAYED,
        id,
        (queue, slot) -> engine.keys.reschedule(queue, slot, engine.freshNow()));
  }

  /** False if the message is gone, or a handler has it. */
  public CompletableFuture<Boolean> remove(Destination destination, MessageState state, String id) {
    return change(destination, state, id, (queue, slot) -> engine.ledger.remove(slot));
  }

  private CompletableFuture<Boolean> change(
      Destination destination, MessageState state, String id, ObjIntConsumer<Queue> action) {
    return engine.calls.start(
        answer -> {
          Scan scan = Scan.of(engine, engine.catalog.queueOf(destination), state);
          new Search(scan, id, slot -> action.accept(scan.queue(), slot), answer).step();
        });
  }

  private final class Search {
    private final Scan scan;
    private final String id;
    private final IntConsumer action;
    private final Calls.Answer<Boolean> answer;
    private int searched;
    private boolean changed;

    Search(Scan scan, String id, IntConsumer action, Calls.Answer<Boolean> answer) {
      this.scan = scan;
      this.id = id;
      this.action = action;
      this.answer = answer;
    }

    void step() {
      if (changed || scan.isDone() || searched >= MOST_SEARCHED) {
        answer.give(changed);
        return;
      }
      int[] slots = scan.next(Loader.BATCH_ENTRIES);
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
      Queue queue = scan.queue();
      return !queue.isDeleted()
          && engine.entries.queue(slot) == queue
          && engine.keys.isWaiting(slot)
          && queue.takeBack(slot);
    }
  }
}
