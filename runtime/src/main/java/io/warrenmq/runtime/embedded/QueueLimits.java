package io.warrenmq.runtime.embedded;

import io.warrenmq.runtime.backend.model.DeathReason;
import io.warrenmq.runtime.embedded.index.Slots;
import io.warrenmq.runtime.embedded.records.QueueOptions;

/** Holds a queue to its limits of length and bytes, which count only what waits. */
final class QueueLimits {
  private final Engine engine;
  private final EntryTable entries;

  QueueLimits(Engine engine) {
    this.engine = engine;
    entries = engine.entries;
  }

  /** Whether a send of that many more must be refused. */
  boolean refuses(QueueState queue, int messages, int bytes) {
    return queue.rules().overflow() != QueueOptions.Overflow.DROP_FIRST
        && isOver(queue, messages, bytes);
  }

  private boolean isOver(QueueState queue, int moreMessages, int moreBytes) {
    EffectivePolicy rules = queue.rules();
    long messages = (long) queue.size() - queue.leaving.size() + moreMessages;
    long bytes = queue.bytes() + moreBytes;
    if (messages <= rules.policy().maxLength() && bytes <= rules.maxBytes()) {
      return false;
    }
    for (EmbeddedDelivery offer : queue.feed.offers()) {
      if (isAsGoodAsTaken(offer, rules)) {
        messages--;
        bytes -= entries.countedBytes(offer.slot);
      }
    }
    // To a client, what a consumer has room for does not wait, although it has yet to be synced.
    long spare = rules.clientsOwn() ? queue.feed.handoff.room() : 0;
    return messages > spare
        && (messages - spare > rules.policy().maxLength() || bytes > rules.maxBytes());
  }

  private static boolean isAsGoodAsTaken(EmbeddedDelivery offer, EffectivePolicy rules) {
    return !offer.isReserved() || (rules.clientsOwn() && offer.feed.handoff.isHandedOut(offer));
  }

  /** After an arrival: drops from the front of a queue that has chosen that. */
  void trim(QueueState queue) {
    while (queue.rules().overflow() == QueueOptions.Overflow.DROP_FIRST && isOver(queue, 0, 0)) {
      int first = firstWaiting(queue);
      if (first == Slots.NONE) {
        return;
      }
      if (!queue.takeBack(first)) {
        continue;
      }
      if (queue.rules().drops(DeathReason.MAX_LENGTH)) {
        engine.ledger.remove(first);
      } else {
        queue.doom(first, DeathReason.MAX_LENGTH);
      }
    }
  }

  /** After a consumer has given messages back. In a client's queue they count as arrivals. */
  void trimAfterReturn(QueueState queue) {
    if (queue.rules().clientsOwn() && !queue.isDeleted()) {
      trim(queue);
    }
  }

  private int firstWaiting(QueueState queue) {
    int first = queue.ready.first();
    for (EmbeddedDelivery offer : queue.feed.offers()) {
      if ((first == Slots.NONE || entries.byTurn.compare(offer.slot, first) < 0)
          && !isAsGoodAsTaken(offer, queue.rules())) {
        first = offer.slot;
      }
    }
    if (first == Slots.NONE) {
      first = queue.blocked.isEmpty() ? queue.delayed.first() : queue.blocked.first();
    }
    return first;
  }
}
