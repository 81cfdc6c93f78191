package io.warrenmq.runtime.embedded.admin;

import io.warrenmq.BrokerFullException;
import io.warrenmq.MessageState;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.embedded.delivery.QueueDeliveries;
import io.warrenmq.runtime.embedded.journal.Journal;
import io.warrenmq.runtime.embedded.loop.BrokerCalls;
import io.warrenmq.runtime.embedded.loop.Loop;
import io.warrenmq.runtime.embedded.queue.EntryTable;
import io.warrenmq.runtime.embedded.queue.QueueState;
import io.warrenmq.runtime.embedded.records.Body;
import io.warrenmq.runtime.embedded.send.Rerouter;
import io.warrenmq.runtime.embedded.storage.RecordWriter;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.function.LongConsumer;
import java.util.function.Predicate;

/** Purges, moves and redrives, one batch a turn so that other queues keep moving. */
public record BulkOperations(
    Loop loop,
    EntryTable entries,
    Journal journal,
    RecordWriter writer,
    QueueScanner scanner,
    Rerouter rerouter) {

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
      loop.later(() -> forEach(cursor, total, action, done));
    }
  }

  void purge(QueueState queue, MessageState state, LongConsumer done) {
    QueueCursor cursor = scanner.inState(queue, state);
    forEach(
        cursor,
        0,
        slot -> (state == MessageState.IN_FLIGHT || cursor.queue().takeBack(slot)) && remove(slot),
        done);
  }

  /** Visits the states in the order that entries pass through them, so that no entry is missed. */
  public void empty(QueueState queue, Runnable done) {
    QueueDeliveries.of(queue).withdrawBuffered();
    List.copyOf(QueueDeliveries.of(queue).open()).forEach(delivery -> remove(delivery.slot));
    QueueCursor all =
        scanner.over(queue, MessageState.DELAYED, MessageState.READY, MessageState.IN_FLIGHT);
    forEach(all, 0, this::remove, count -> done.run());
  }

  private boolean remove(int slot) {
    boolean first = !entries.has(slot, EntryTable.CANCELLED);
    writer.remove(slot);
    return first;
  }

  /** The entries keep their numbers, and so their order, and their bodies stay where they are. */
  void move(QueueState from, QueueState to, LongConsumer done) {
    forEach(
        scanner.over(from, MessageState.DELAYED, MessageState.READY),
        0,
        slot -> {
          if (to.isDeleted() || from.isDeleted() || !from.takeBack(slot)) {
            return false;
          }
          from.unschedule(slot);
          entries.move(slot, to);
          writer.update(slot);
          to.schedule(slot);
          return true;
        },
        done);
  }

  /** Relies on a direct send's entry getting the number that follows its message id's counter. */
  public void find(QueueState queue, MessageId id, Consumer<Boolean> done) {
    QueueCursor cursor = scanner.over(queue, MessageState.DELAYED, MessageState.READY);
    forEach(
        cursor,
        0,
        slot -> entries.number(slot) == id.counter() + 1,
        count -> done.accept(count > 0));
  }

  void redrive(
      QueueState queue, long most, Predicate<MessageId> which, BrokerCalls.Answer<Long> answer) {
    Redrive redrive = new Redrive(queue, most, which);
    // An id may be anywhere, so even a search for one message reads large batches.
    scanner.read(
        redrive.cursor,
        Math.max(most, 256),
        redrive::visit,
        redrive::isOver,
        () -> redrive.report(answer));
  }

  private final class Redrive {
    private final QueueState to;
    private final QueueCursor cursor;
    private final long most;
    private final Predicate<MessageId> which;

    private long count;
    private boolean diskFull;

    Redrive(QueueState to, long most, Predicate<MessageId> which) {
      this.to = to;
      this.most = most;
      this.which = which;

      cursor = scanner.inState(to, MessageState.DEAD);
    }

    boolean isOver() {
      return diskFull || count >= most;
    }

    void report(BrokerCalls.Answer<Long> answer) {
      if (diskFull) {
        answer.refuse(
            new BrokerFullException(
                "The disk is full, after " + count + " messages were redriven"));
      } else {
        answer.give(count);
      }
    }

    private boolean visit(int slot, Body body) {
      QueueState dead = cursor.queue();
      boolean wanted = !isOver() && !to.isDeleted() && !dead.isDeleted() && which.test(body.id());
      if (!wanted || entries.queue(slot) != dead || !dead.takeBack(slot)) {
        return true;
      }
      if (rerouter.redrive(slot, body, to)) {
        count++;
        return true;
      }
      diskFull = journal.isDiskFull();
      return diskFull;
    }
  }
}
