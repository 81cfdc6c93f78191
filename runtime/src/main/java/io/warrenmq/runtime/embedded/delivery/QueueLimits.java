package io.warrenmq.runtime.embedded.delivery;

import io.warrenmq.runtime.backend.model.DeathReason;
import io.warrenmq.runtime.embedded.index.Slots;
import io.warrenmq.runtime.embedded.queue.EffectivePolicy;
import io.warrenmq.runtime.embedded.queue.EntryTable;
import io.warrenmq.runtime.embedded.queue.QueueState;
import io.warrenmq.runtime.embedded.records.QueueOptions;
import io.warrenmq.runtime.embedded.storage.RecordWriter;

/** Enforces a queue's limits of length and bytes, which count only waiting messages. */
public record QueueLimits(EntryTable entries, RecordWriter writer) {

  /** Whether a send of that many more must be refused. */
  public boolean refuses(QueueState queue, int messages, int bytes) {
    return queue.effectivePolicy().overflow() != QueueOptions.Overflow.DROP_FIRST
        && isOver(queue, messages, bytes);
  }

  private boolean isOver(QueueState queue, int moreMessages, int moreBytes) {
    EffectivePolicy effectivePolicy = queue.effectivePolicy();
    long messages = (long) queue.size() - queue.deadLettering.size() + moreMessages;
    long bytes = queue.bytes() + moreBytes;
    if (messages <= effectivePolicy.policy().maxLength() && bytes <= effectivePolicy.maxBytes()) {
      return false;
    }
    for (EmbeddedDelivery delivery : QueueDeliveries.of(queue).open()) {
      if (countsAsDelivered(delivery, effectivePolicy)) {
        messages--;
        bytes -= entries.countedBytes(delivery.slot);
      }
    }
    // In a client-declared queue, a message that a consumer has room for does not count as waiting.
    long spare = effectivePolicy.clientDeclared() ? QueueDeliveries.of(queue).buffer.room() : 0;
    return messages > spare
        && (messages - spare > effectivePolicy.policy().maxLength()
            || bytes > effectivePolicy.maxBytes());
  }

  private static boolean countsAsDelivered(
      EmbeddedDelivery delivery, EffectivePolicy effectivePolicy) {
    return !delivery.isReserved()
        || (effectivePolicy.clientDeclared() && delivery.deliveries.buffer.isHandedOut(delivery));
  }

  /** After a send: drops the first messages of an overfull queue, if its policy says so. */
  public void trim(QueueState queue) {
    while (queue.effectivePolicy().overflow() == QueueOptions.Overflow.DROP_FIRST
        && isOver(queue, 0, 0)) {
      int first = firstWaiting(queue);
      if (first == Slots.NONE) {
        return;
      }
      if (!queue.takeBack(first)) {
        continue;
      }
      if (queue.effectivePolicy().drops(DeathReason.MAX_LENGTH)) {
        writer.remove(first);
      } else {
        queue.markForDeadLettering(first, DeathReason.MAX_LENGTH);
      }
    }
  }

  /** A client-declared queue treats messages that a consumer gave back like new sends. */
  void trimAfterReturn(QueueState queue) {
    if (queue.effectivePolicy().clientDeclared() && !queue.isDeleted()) {
      trim(queue);
    }
  }

  private int firstWaiting(QueueState queue) {
    int first = queue.ready.first();
    for (EmbeddedDelivery delivery : QueueDeliveries.of(queue).open()) {
      if ((first == Slots.NONE || entries.byPriority.compare(delivery.slot, first) < 0)
          && !countsAsDelivered(delivery, queue.effectivePolicy())) {
        first = delivery.slot;
      }
    }
    if (first == Slots.NONE) {
      first = queue.blocked.isEmpty() ? queue.delayed.first() : queue.blocked.first();
    }
    return first;
  }
}
