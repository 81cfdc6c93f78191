package io.warrenmq.runtime.embedded.send;

import io.warrenmq.OutgoingMetadata;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.embedded.delivery.QueueLimits;
import io.warrenmq.runtime.embedded.index.SlotList;
import io.warrenmq.runtime.embedded.loop.BrokerStatus;
import io.warrenmq.runtime.embedded.queue.EntryTable;
import io.warrenmq.runtime.embedded.queue.QueueState;
import io.warrenmq.runtime.embedded.records.Body;
import io.warrenmq.runtime.embedded.records.History;
import io.warrenmq.runtime.embedded.records.IndexedFields;
import io.warrenmq.runtime.embedded.storage.RecordWriter;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/** Adds a message to queues, whether it was sent, dead-lettered or routed when due. */
public record Enqueuer(
    EntryTable entries, RecordWriter writer, QueueLimits queueLimits, BrokerStatus status) {

  Body newBody(long sentAt, ByteBuffer encoded) {
    return new Body(new MessageId(sentAt, writer.nextNumber()), History.NONE, encoded);
  }

  /**
   * Stores one body with an entry in each target, and removes {@code replaced} in the same record.
   * The caller schedules the entries.
   */
  int[] addEntries(
      Body body,
      OutgoingMetadata metadata,
      NewEntry newEntry,
      List<QueueState> targets,
      int[] replaced) {
    if (targets.isEmpty()) {
      status.countUnheardBroadcast();
      Arrays.stream(replaced).forEach(writer::remove);
      return SlotList.EMPTY;
    }
    IndexedFields indexedFields = IndexedFields.of(body.id(), metadata);
    int[] slots = new int[targets.size()];
    for (int i = 0; i < slots.length; i++) {
      QueueState target = targets.get(i);
      slots[i] = entries.add(newEntry.in(target, writer.nextNumber()), target, indexedFields);
    }
    writer.put(body, indexedFields, slots, replaced);
    return slots;
  }

  void schedule(int... slots) {
    for (int slot : slots) {
      QueueState queue = entries.queue(slot);
      queue.totals.countSent();
      queue.grantZeroTtlGrace(slot);
      queue.schedule(slot);
      queueLimits.trim(queue);
    }
  }
}
