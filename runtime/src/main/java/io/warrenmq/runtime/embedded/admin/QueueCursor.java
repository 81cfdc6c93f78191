package io.warrenmq.runtime.embedded.admin;

import io.warrenmq.MessageState;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.embedded.delivery.QueueDeliveries;
import io.warrenmq.runtime.embedded.index.Ranking;
import io.warrenmq.runtime.embedded.index.SlotList;
import io.warrenmq.runtime.embedded.index.Slots;
import io.warrenmq.runtime.embedded.index.SortedSlots;
import io.warrenmq.runtime.embedded.queue.EntryTable;
import io.warrenmq.runtime.embedded.queue.QueueState;
import io.warrenmq.runtime.embedded.storage.BodyLoader;
import java.util.ArrayDeque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Walks a queue's entries in the given states, in order, a batch at a time. Between batches it
 * keeps only its last sort key, so the queue may change freely. It skips entries added after its
 * start.
 */
final class QueueCursor {
  /** More entries than a turn can add, so that every scan ends. */
  private static final int MAX_EXAMINED_PER_BATCH = 4096;

  private final EntryTable entries;
  private final QueueState queue;
  private final ArrayDeque<MessageState> states;
  private final long lastNumber;
  private final @Nullable Destination origin;
  private long afterKey = Long.MIN_VALUE;
  private long afterNumber;

  /** With an {@code origin}, it finds only the dead letters from there. */
  QueueCursor(
      EntryTable entries,
      long lastNumber,
      QueueState queue,
      @Nullable Destination origin,
      MessageState... states) {
    this.queue = queue;
    this.states = new ArrayDeque<>(List.of(states));
    this.entries = entries;
    this.lastNumber = lastNumber;
    this.origin = origin;
  }

  QueueState queue() {
    return queue;
  }

  boolean isDone() {
    return states.isEmpty();
  }

  /** Returns at most one batch of the {@link BodyLoader}. A batch may be empty before the end. */
  int[] next(long most) {
    SlotList found = new SlotList();
    if (isDone()) {
      return found.toArray();
    }
    Ranking ranking =
        states.getFirst() == MessageState.DELAYED ? entries.byDue : entries.byPriority;
    List<SortedSlots.Walk> walks =
        sources().stream().map(s -> s.after(afterKey, afterNumber)).toList();
    long bytes = 0;
    long mostEntries = Math.min(most, BodyLoader.BATCH_ENTRIES);
    for (int left = MAX_EXAMINED_PER_BATCH;
        left > 0 && found.size() < mostEntries && bytes < BodyLoader.BATCH_BYTES;
        left--) {
      int slot = takeFirst(walks, ranking);
      if (slot == Slots.NONE) {
        states.removeFirst();
        afterKey = Long.MIN_VALUE;
        break;
      }
      afterKey = ranking.key(slot);
      afterNumber = entries.number(slot);
      if (afterNumber <= lastNumber && (origin == null || origin.equals(entries.origin(slot)))) {
        found.add(slot);
        bytes += entries.length(slot);
      }
    }
    return found.toArray();
  }

  private List<SortedSlots> sources() {
    return switch (states.getFirst()) {
      case DELAYED -> List.of(queue.delayed);
      case READY -> List.of(queue.ready, queue.blocked, queue.deadLettering, openSlots(true));
      case IN_FLIGHT -> List.of(openSlots(false));
      case DEAD -> List.of();
    };
  }

  private SortedSlots openSlots(boolean reserved) {
    SortedSlots slots = new SortedSlots(entries.byPriority);
    QueueDeliveries.of(queue).open().stream()
        .filter(o -> o.isReserved() == reserved)
        .forEach(o -> slots.add(o.slot));
    return slots;
  }

  private static int takeFirst(List<SortedSlots.Walk> walks, Ranking ranking) {
    SortedSlots.Walk first = null;
    for (SortedSlots.Walk walk : walks) {
      if (walk.slot() != Slots.NONE
          && (first == null || ranking.compare(walk.slot(), first.slot()) < 0)) {
        first = walk;
      }
    }
    if (first == null) {
      return Slots.NONE;
    }
    int slot = first.slot();
    first.advance();
    return slot;
  }
}
