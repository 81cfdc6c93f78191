package io.warrenmq.runtime.embedded.index;

import java.util.ArrayList;
import java.util.function.IntConsumer;

/**
 * Slots in the order of a {@link Ranking}, as a list of short sorted runs. Adding at the end and
 * removing the first take constant time, anything else a binary search. Unlike a heap it can be
 * walked in order from any point, and needs no position kept for each slot.
 */
public final class SortedSlots {
  private static final int RUN = 256;

  private final Ranking ranking;

  /** No run is empty, unless it is the only one. */
  private final ArrayList<Run> runs = new ArrayList<>(0);

  private int size;

  public SortedSlots(Ranking ranking) {
    this.ranking = ranking;
  }

  public int size() {
    return size;
  }

  public boolean isEmpty() {
    return size == 0;
  }

  /** {@link Slots#NONE} if there is none. */
  public int first() {
    return size == 0 ? Slots.NONE : runs.get(0).get(0);
  }

  public void add(int slot) {
    long key = ranking.key(slot);
    long number = ranking.number(slot);
    if (runs.isEmpty()) {
      runs.add(new Run(2, key, number));
    }
    Run last = runs.get(runs.size() - 1);
    if (size == 0 || ranking.compare(last.last(), key, number) < 0) {
      if (last.size() == RUN) {
        last = new Run(RUN, key, number);
        runs.add(last);
      }
      last.insert(last.size(), slot);
    } else {
      int index = runFor(key, number);
      if (runs.get(index).size() == RUN) {
        runs.add(index + 1, runs.get(index).splitOffUpperHalf(ranking));
        index = runFor(key, number);
      }
      Run run = runs.get(index);
      run.insert(countUpTo(run, key, number), slot);
    }
    size++;
  }

  public void remove(int slot) {
    int index = 0;
    int at = 0;
    if (slot != first()) {
      long key = ranking.key(slot);
      long number = ranking.number(slot);
      index = runFor(key, number);
      at = size == 0 ? -1 : runs.get(index).indexOf(slot);
      if (at < 0) {
        throw new IllegalStateException("Slot " + slot + " is not where its rank puts it");
      }
      // Catches a slot whose rank has changed, which the linear search would still find.
      assert countUpTo(runs.get(index), key, number) == at + 1 : "Slot " + slot + " has a new rank";
    }
    Run run = runs.get(index);
    run.remove(at);
    size--;
    if (run.size() == 0 && size > 0) {
      runs.remove(index);
    } else if (index > 0 && runs.get(index - 1).size() + run.size() <= RUN / 2) {
      runs.get(index - 1).addAll(runs.remove(index));
    } else if (index + 1 < runs.size() && runs.get(index + 1).size() + run.size() <= RUN / 2) {
      run.addAll(runs.remove(index + 1));
    }
  }

  public void forEach(IntConsumer action) {
    for (Walk walk = after(Long.MIN_VALUE, 0); walk.slot() != Slots.NONE; walk.advance()) {
      action.accept(walk.slot());
    }
  }

  /** Walks the slots that rank after the given key and number. Valid until the next change. */
  public Walk after(long key, long number) {
    if (size == 0) {
      return new Walk(runs.size(), 0);
    }
    int index = runFor(key, number);
    int at = countUpTo(runs.get(index), key, number);
    return at < runs.get(index).size() ? new Walk(index, at) : new Walk(index + 1, 0);
  }

  /** The last run whose floor is at or before the rank, or else the first. */
  private int runFor(long key, long number) {
    int low = 0;
    int high = runs.size() - 1;
    while (low < high) {
      int middle = (low + high + 1) >>> 1;
      if (runs.get(middle).hasFloorAtOrBefore(key, number)) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }

  private int countUpTo(Run run, long key, long number) {
    int low = 0;
    int high = run.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (ranking.compare(run.get(middle), key, number) <= 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /** A position in the order. */
  public final class Walk {
    private int index;
    private int at;

    private Walk(int index, int at) {
      this.index = index;
      this.at = at;
    }

    /** {@link Slots#NONE} at the end. */
    public int slot() {
      return index < runs.size() ? runs.get(index).get(at) : Slots.NONE;
    }

    public void advance() {
      if (++at == runs.get(index).size()) {
        index++;
        at = 0;
      }
    }
  }

  /**
   * The part of an array from {@code from} up to {@code to}. Its floor is a rank between it and the
   * run before, so that finding a run needs no read of a column, which would miss the cache.
   */
  private static final class Run {
    private final long floorKey;
    private final long floorNumber;
    private int[] slots;
    private int from;
    private int to;

    Run(int capacity, long floorKey, long floorNumber) {
      this.floorKey = floorKey;
      this.floorNumber = floorNumber;
      slots = new int[capacity];
    }

    boolean hasFloorAtOrBefore(long key, long number) {
      return floorKey < key || (floorKey == key && floorNumber <= number);
    }

    /** A linear search, since a binary one would read the columns and miss the cache. */
    int indexOf(int slot) {
      for (int i = from; i < to; i++) {
        if (slots[i] == slot) {
          return i - from;
        }
      }
      return -1;
    }

    int size() {
      return to - from;
    }

    int get(int at) {
      return slots[from + at];
    }

    int last() {
      return slots[to - 1];
    }

    void insert(int at, int slot) {
      if (to == slots.length) {
        int size = size();
        int[] moved = size * 2 <= to || to == RUN ? slots : new int[Math.min(RUN, to * 2)];
        System.arraycopy(slots, from, moved, 0, size);
        slots = moved;
        from = 0;
        to = size;
      }
      System.arraycopy(slots, from + at, slots, from + at + 1, size() - at);
      slots[from + at] = slot;
      to++;
    }

    void remove(int at) {
      System.arraycopy(slots, from, slots, from + 1, at);
      from++;
    }

    void addAll(Run other) {
      for (int i = 0; i < other.size(); i++) {
        insert(size(), other.get(i));
      }
    }

    Run splitOffUpperHalf(Ranking ranking) {
      int lowest = get(size() - size() / 2);
      Run upper = new Run(RUN, ranking.key(lowest), ranking.number(lowest));
      upper.to = size() / 2;
      to -= upper.to;
      System.arraycopy(slots, to, upper.slots, 0, upper.to);
      return upper;
    }
  }
}
