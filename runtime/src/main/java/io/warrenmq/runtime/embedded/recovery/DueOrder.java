package io.warrenmq.runtime.embedded.recovery;

import io.warrenmq.runtime.embedded.queue.EntryTable;
import java.util.function.IntConsumer;

/**
 * Visits all entries in roughly the order of their due times. Scheduled in this order, nearly every
 * entry is appended to its queue, which needs no search.
 */
final class DueOrder {
  private static final int SLOT_BITS = Integer.SIZE - 1;
  private static final int DIGIT_BITS = 11;
  private static final int DIGIT_MASK = (1 << DIGIT_BITS) - 1;
  private static final int BLOCK = 256;

  private DueOrder() {}

  /** A radix sort, since the JDK's sort, not yet compiled at a start, is five times slower. */
  static void forEach(EntryTable entries, IntConsumer action) {
    long[] packed = pack(entries);
    long[] spare = new long[packed.length];
    for (int shift = SLOT_BITS; shift < Long.SIZE; shift += DIGIT_BITS) {
      long[] sorted = spare;
      sortByDigit(packed, sorted, shift);
      spare = packed;
      packed = sorted;
    }
    for (int from = 0; from < packed.length; from += BLOCK) {
      visit(entries, packed, from, Math.min(packed.length, from + BLOCK), action);
    }
  }

  /** This order jumps about in memory, and cache misses overlap only in a tight loop. */
  private static void visit(
      EntryTable entries, long[] packed, int from, int to, IntConsumer action) {
    for (int i = from; i < to; i++) {
      entries.prefetch((int) packed[i] & Integer.MAX_VALUE);
    }
    for (int i = from; i < to; i++) {
      action.accept((int) packed[i] & Integer.MAX_VALUE);
    }
  }

  /** One long for each entry: the high bits of its due time, followed by its slot. */
  private static long[] pack(EntryTable entries) {
    long[] packed = new long[entries.count()];
    long earliest = Long.MAX_VALUE;
    long latest = 0;
    for (int i = 0, slot = -1; i < packed.length; i++) {
      slot = entries.nextUsed(slot + 1);
      packed[i] = slot;
      earliest = Math.min(earliest, entries.due(slot));
      latest = Math.max(latest, entries.due(slot));
    }
    int shift = Math.max(0, SLOT_BITS - Long.numberOfLeadingZeros(latest - earliest));
    for (int i = 0; i < packed.length; i++) {
      packed[i] |= ((entries.due((int) packed[i]) - earliest) >> shift) << SLOT_BITS;
    }
    return packed;
  }

  private static void sortByDigit(long[] from, long[] to, int shift) {
    int[] starts = new int[DIGIT_MASK + 2];
    for (long value : from) {
      starts[((int) (value >>> shift) & DIGIT_MASK) + 1]++;
    }
    for (int digit = 1; digit < starts.length; digit++) {
      starts[digit] += starts[digit - 1];
    }
    for (long value : from) {
      to[starts[(int) (value >>> shift) & DIGIT_MASK]++] = value;
    }
  }
}
