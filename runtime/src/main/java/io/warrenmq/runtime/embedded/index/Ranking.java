package io.warrenmq.runtime.embedded.index;

import java.util.function.IntToLongFunction;

/**
 * Orders slots by a key, and equal keys by entry number. Neither may change while the slot is in a
 * {@link SortedSlots}.
 */
public record Ranking(IntToLongFunction keys, Slots.Longs numbers) {
  public long key(int slot) {
    return keys.applyAsLong(slot);
  }

  public long number(int slot) {
    return numbers.get(slot);
  }

  public int compare(int slot, int other) {
    return compare(slot, key(other), number(other));
  }

  int compare(int slot, long key, long number) {
    int byKey = Long.compare(key(slot), key);
    return byKey != 0 ? byKey : Long.compare(number(slot), number);
  }
}
