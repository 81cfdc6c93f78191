package io.warrenmq.runtime.embedded.index;

import java.util.function.IntPredicate;

/** A hash set of slots. The slots' own columns hold the keys, so it costs one long for each. */
public final class SlotTable {
  private static final int MIN_CAPACITY = 16;

  /** The hash in the high half, and the slot plus one in the low half. Zero is an empty cell. */
  private long[] cells = new long[MIN_CAPACITY];

  private int size;

  /** The slot with this hash that passes the test, or {@link Slots#NONE}. */
  public int find(int hash, IntPredicate test) {
    int mask = cells.length - 1;
    for (int i = hash & mask; cells[i] != 0; i = (i + 1) & mask) {
      if (hashOf(cells[i]) == hash && test.test(slotOf(cells[i]))) {
        return slotOf(cells[i]);
      }
    }
    return Slots.NONE;
  }

  public void add(int hash, int slot) {
    if (++size > cells.length / 4 * 3) {
      resize(cells.length * 2);
    }
    insert(cell(hash, slot));
  }

  public void replace(int hash, int slot, int by) {
    cells[indexOf(hash, slot)] = cell(hash, by);
  }

  public void remove(int hash, int slot) {
    int mask = cells.length - 1;
    int hole = indexOf(hash, slot);
    // Cells that probed past the hole move into it, so that no search stops short.
    for (int i = (hole + 1) & mask; cells[i] != 0; i = (i + 1) & mask) {
      if (((i - hashOf(cells[i])) & mask) >= ((i - hole) & mask)) {
        cells[hole] = cells[i];
        hole = i;
      }
    }
    cells[hole] = 0;
    if (--size < cells.length / 16 && cells.length > 1 << 16) {
      resize(cells.length / 4);
    }
  }

  private int indexOf(int hash, int slot) {
    int mask = cells.length - 1;
    int i = hash & mask;
    while (cells[i] != cell(hash, slot)) {
      if (cells[i] == 0) {
        throw new IllegalStateException("Slot " + slot + " is not in the table");
      }
      i = (i + 1) & mask;
    }
    return i;
  }

  private void resize(int capacity) {
    long[] old = cells;
    cells = new long[capacity];
    for (long cell : old) {
      if (cell != 0) {
        insert(cell);
      }
    }
  }

  private void insert(long cell) {
    int mask = cells.length - 1;
    int i = hashOf(cell) & mask;
    while (cells[i] != 0) {
      i = (i + 1) & mask;
    }
    cells[i] = cell;
  }

  /** One step of a hash whose low bits depend on all of the value. */
  public static long mix(long value) {
    long product = value * 0x9e3779b97f4a7c15L;
    return product ^ product >>> 32;
  }

  private static long cell(int hash, int slot) {
    return (long) hash << 32 | (slot + 1);
  }

  private static int hashOf(long cell) {
    return (int) (cell >>> 32);
  }

  private static int slotOf(long cell) {
    return (int) cell - 1;
  }
}
