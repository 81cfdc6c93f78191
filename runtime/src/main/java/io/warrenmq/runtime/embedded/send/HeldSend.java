package io.warrenmq.runtime.embedded.send;

import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.embedded.queue.EntryStatus;
import io.warrenmq.runtime.embedded.queue.EntryTable;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A send that is stored, but kept from delivery until a transaction has ended. */
final class HeldSend {
  final MessageId id;
  final @Nullable ScopedKey key;

  private final EntryTable entries;
  private final int[] slots;
  private final long[] numbers;

  HeldSend(EntryTable entries, MessageId id, @Nullable ScopedKey key, int[] slots) {
    this.entries = entries;
    this.id = id;
    this.key = key;
    this.slots = slots;
    numbers = Arrays.stream(slots).mapToLong(entries::number).toArray();
    for (int slot : slots) {
      entries.setStatus(slot, EntryStatus.UNCOMMITTED);
    }
  }

  /** Its entries that have not been removed meanwhile. */
  int[] slots() {
    return IntStream.range(0, slots.length)
        .filter(i -> entries.isStored(slots[i], numbers[i]))
        .map(i -> slots[i])
        .toArray();
  }
}
