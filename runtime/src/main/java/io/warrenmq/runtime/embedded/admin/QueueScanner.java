package io.warrenmq.runtime.embedded.admin;

import io.warrenmq.MessageState;
import io.warrenmq.runtime.embedded.loop.Loop;
import io.warrenmq.runtime.embedded.queue.EntryTable;
import io.warrenmq.runtime.embedded.queue.QueueState;
import io.warrenmq.runtime.embedded.storage.BodyLoader;
import io.warrenmq.runtime.embedded.storage.RecordWriter;
import io.warrenmq.runtime.embedded.topology.QueueRegistry;
import java.util.function.BooleanSupplier;

/** Opens cursors over queues, and loads the bodies that they lead to. */
public record QueueScanner(
    Loop loop, EntryTable entries, QueueRegistry registry, RecordWriter writer, BodyLoader loader) {

  /** None of the states may be {@link MessageState#DEAD}. */
  QueueCursor over(QueueState queue, MessageState... states) {
    return new QueueCursor(entries, writer.lastNumber(), queue, null, states);
  }

  /** Dead letters wait in the queue's dead-letter queue, which other queues may share. */
  QueueCursor inState(QueueState queue, MessageState state) {
    if (state != MessageState.DEAD) {
      return over(queue, state);
    }
    QueueState dead = registry.findDeadLetterQueue(queue);
    return dead == null
        ? over(queue)
        : new QueueCursor(
            entries,
            writer.lastNumber(),
            dead,
            queue.address(),
            MessageState.READY,
            MessageState.DELAYED);
  }

  /** Visits a batch of at most {@code batchSize} each turn, until the end or {@code enough}. */
  void read(
      QueueCursor cursor,
      long batchSize,
      BodyLoader.Visitor visitor,
      BooleanSupplier enough,
      Runnable done) {
    loader.load(
        cursor.next(batchSize),
        visitor,
        () -> {
          if (cursor.isDone() || enough.getAsBoolean()) {
            done.run();
          } else {
            loop.later(() -> read(cursor, batchSize, visitor, enough, done));
          }
        });
  }
}
