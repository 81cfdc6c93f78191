package io.warrenmq.runtime.broker;

import io.warrenmq.runtime.backend.DeathReason;
import io.warrenmq.runtime.broker.index.Slots;
import io.warrenmq.runtime.broker.records.QueueOptions;

/** Holds a queue to its limits of length and bytes, which count only what waits. */
final class Capacity {
  private final Engine engine;
  private final Entries entries;

  Capacity(Engine engine) {
    this.engine = engine;
    entries = engine.entries;
  }

  /** Whether a send of that many more must be refused. */
  boolean refuses(Queue queue, int messages, int bytes) {
    return queue.rules().overflow() != QueueOptions.Overflow.DROP_FIRST
        && isOver(queue, messages, bytes);
  }

  private boolean isOver(Queue queue, int moreMessages, int moreBytes) {
    Rules rules = queue.rules();
    long messages = (long) queue.size() - queue.leaving.size() + moreMessages;
    long bytes = queue.bytes() + moreBytes;
    if (messages <= rules.policy().maxLength() && bytes <= rules.maxBytes()) {
      return false;
    }
    for (Offer offer : queue.feed.offers()) {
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

  private static boolean isAsGoodAsTaken(Offer offer, Rules rules) {
    return !offer.isReserved() || (rules.clientsOwn() && offer.feed.handoff.isHandedOut(offer));
  }

  /** After an arrival: drops from the front of a queue that has chosen that. */
  void trim(Queue queue) {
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
  void trimAfterReturn(Queue queue) {
    if (queue.rules().clientsOwn() && !queue.isDeleted()) {
      trim(queue);
    }
  }

  private int firstWaiting(Queue queue) {
    int first = queue.ready.first();
    for (Offer offer : queue.feed.offers()) {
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
