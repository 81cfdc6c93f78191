package io.warrenmq.runtime.embedded.index;

import java.util.Arrays;

/** A short list of slots that is being collected. */
public final class SlotList {
  public static final int[] EMPTY = {};

  private int[] slots = EMPTY;
  private int size;

  public void add(int slot) {
    if (size == slots.length) {
      slots = Arrays.copyOf(slots, Math.max(4, size * 2));
    }
    slots[size++] = slot;
  }

  public int size() {
    return size;
  }

  public int[] toArray() {
    return size == slots.length ? slots : Arrays.copyOf(slots, size);
  }
}
