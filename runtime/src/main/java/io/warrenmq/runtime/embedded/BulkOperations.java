package io.warrenmq.runtime.embedded;

import io.warrenmq.BrokerFullException;
import io.warrenmq.MessageState;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.embedded.records.Body;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.function.LongConsumer;
import java.util.function.Predicate;

/** Changes to any number of messages, made a slice a turn so that other queues keep moving. */
final class BulkOperations {
  private final Engine engine;
  private final EntryTable entries;

  BulkOperations(Engine engine) {
    this.engine = engine;
    entries = engine.entries;
  }

  /** Counts the entries for which the action returns true. */
  private void forEach(QueueCursor cursor, long soFar, IntPredicate action, LongConsumer done) {
    long count = soFar;
    for (int slot : cursor.next(Long.MAX_VALUE)) {
      count += action.test(slot) ? 1 : 0;
    }
    if (cursor.isDone()) {
      done.accept(count);
    } else {
      long total = count;
      engine.later(() -> forEach(cursor, total, action, done));
    }
  }

  void purge(QueueState queue, MessageState state, LongConsumer done) {
    QueueCursor cursor = QueueCursor.of(engine, queue, state);
    forEach(
        cursor,
        0,
        slot -> (state == MessageState.IN_FLIGHT || cursor.queue().takeBack(slot)) && remove(slot),
        done);
  }

  /** In the order that entries pass through the states, so that none slips by. */
  void empty(QueueState queue, Runnable done) {
    queue.deliveries.withdrawBuffered();
    List.copyOf(queue.deliveries.open()).forEach(delivery -> remove(delivery.slot));
    QueueCursor all =
        new QueueCursor(
            engine, queue, MessageState.DELAYED, MessageState.READY, MessageState.IN_FLIGHT);
    forEach(all, 0, this::remove, count -> done.run());
  }

  private boolean remove(int slot) {
    boolean first = !entries.has(slot, EntryTable.CANCELLED);
    engine.writer.remove(slot);
    return first;
  }

  /** The entries keep their numbers, and so their order, and their bodies stay where they are. */
  void move(QueueState from, QueueState to, LongConsumer done) {
    forEach(
        new QueueCursor(engine, from, MessageState.DELAYED, MessageState.READY),
        0,
        slot -> {
          if (to.isDeleted() || from.isDeleted() || !from.takeBack(slot)) {
            return false;
          }
          from.unschedule(slot);
          entries.move(slot, to);
          engine.writer.update(slot);
          to.schedule(slot);
          return true;
        },
        done);
  }

  /** A message that is sent straight to a queue has the entry number after its id's. */
  void find(QueueState queue, MessageId id, Consumer<Boolean> done) {
    QueueCursor cursor = new QueueCursor(engine, queue, MessageState.DELAYED, MessageState.READY);
    forEach(
        cursor,
        0,
        slot -> entries.number(slot) == id.counter() + 1,
        count -> done.accept(count > 0));
  }

  void redrive(
      QueueState queue, long most, Predicate<MessageId> which, BrokerCalls.Answer<Long> answer) {
    new Redrive(queue, most, which, answer).step();
  }

  private final class Redrive {
    private final QueueState to;
    private final QueueCursor cursor;
    private final long most;
    private final Predicate<MessageId> which;
    private final BrokerCalls.Answer<Long> answer;
    private long count;
    private boolean diskFull;

    Redrive(QueueState to, long most, Predicate<MessageId> which, BrokerCalls.Answer<Long> answer) {
      this.to = to;
      this.most = most;
      this.which = which;
      this.answer = answer;
      cursor = QueueCursor.deadLetters(engine, to);
    }

    void step() {
      if (diskFull) {
        answer.refuse(
            new BrokerFullException(
                "The disk is full, after " + count + " messages were redriven"));
      } else if (cursor.isDone() || count >= most) {
        answer.give(count);
      } else {
        // An id may be anywhere, so a search for one reads whole batches.
        int[] batch = cursor.next(Math.max(most - count, 256));
        engine.loader.load(batch, this::visit, () -> engine.later(this::step));
      }
    }

    private boolean visit(int slot, Body body) {
      QueueState dead = cursor.queue();
      boolean wanted =
          count < most
              && !diskFull
              && !to.isDeleted()
              && !dead.isDeleted()
              && which.test(body.id());
      if (!wanted || entries.queue(slot) != dead || !dead.takeBack(slot)) {
        return true;
      }
      if (engine.rerouter.redrive(slot, body, to)) {
        count++;
        return true;
      }
      diskFull = engine.journal.isDiskFull();
      return diskFull;
    }
  }
}
