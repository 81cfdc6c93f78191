package io.warrenmq.runtime.broker;

import java.util.Arrays;

/** A short list of slots that is being collected. */
final class SlotList {
  static final int[] EMPTY = {};

  private int[] slots = EMPTY;
  private int size;

  void add(int slot) {
    if (size == slots.length) {
      slots = Arrays.copyOf(slots, Math.max(4, size * 2));
    }
    slots[size++] = slot;
  }

  int size() {
    return size;
  }

  int[] toArray() {
    return size == slots.length ? slots : Arrays.copyOf(slots, size);
  }
}
