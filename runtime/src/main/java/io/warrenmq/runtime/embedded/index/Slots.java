package io.warrenmq.runtime.embedded.index;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Hands out slots, lowest first, and keeps a column for each of their fields. A column takes memory
 * a chunk at a time, and only where it holds something other than zero or null.
 */
public final class Slots {
  public static final int NONE = -1;

  private static final int SHIFT = 12;
  private static final int CHUNK = 1 << SHIFT;
  private static final int MASK = CHUNK - 1;

  /** This many chunks are never freed, since every burst would allocate them again. */
  private static final int KEPT_CHUNKS = 16;

  private final List<Column> columns = new ArrayList<>();
  private final BitSet fullChunks = new BitSet();
  private long[] usedBits = new long[0];
  private int[] usedInChunk = new int[0];

  /** Every word of {@link #usedBits} before this one is full. */
  private int firstOpenWord;

  private int count;
  private int chunksInUse;
  private int lastEmptied = NONE;
  private long columnBytes;

  /** Returns a free slot. Its columns still hold their old values, so the caller must set each. */
  public int take() {
    int chunk = fullChunks.nextClearBit(0);
    if (chunk == usedInChunk.length) {
      grow(Math.max(KEPT_CHUNKS, chunk * 2));
    }
    int word = Math.max(firstOpenWord, chunk * (CHUNK / Long.SIZE));
    while (usedBits[word] == -1) {
      word++;
    }
    firstOpenWord = word;
    int slot = word * Long.SIZE + Long.numberOfTrailingZeros(~usedBits[word]);
    usedBits[word] |= 1L << slot;
    count++;
    int used = ++usedInChunk[chunk];
    if (used == 1) {
      chunksInUse++;
    } else if (used == CHUNK) {
      fullChunks.set(chunk);
    }
    return slot;
  }

  private void grow(int chunks) {
    usedInChunk = Arrays.copyOf(usedInChunk, chunks);
    usedBits = Arrays.copyOf(usedBits, chunks * (CHUNK / Long.SIZE));
    columns.forEach(column -> column.grow(chunks));
  }

  public void free(int slot) {
    int chunk = slot >> SHIFT;
    usedBits[slot / Long.SIZE] &= ~(1L << slot);
    firstOpenWord = Math.min(firstOpenWord, slot / Long.SIZE);
    count--;
    int used = usedInChunk[chunk]--;
    if (used == CHUNK) {
      fullChunks.clear(chunk);
    } else if (used == 1) {
      chunksInUse--;
      emptied(chunk);
    }
  }

  /** Keeps one empty chunk, or a count that hovers at its edge would keep reallocating it. */
  private void emptied(int chunk) {
    if (chunk >= KEPT_CHUNKS && chunk != lastEmptied) {
      if (lastEmptied != NONE && usedInChunk[lastEmptied] == 0) {
        columns.forEach(column -> column.drop(lastEmptied));
      }
      lastEmptied = chunk;
    }
  }

  public boolean isUsed(int slot) {
    return (usedBits[slot / Long.SIZE] & 1L << slot) != 0;
  }

  /** The first slot in use from this one on, or {@link #NONE}. */
  public int nextUsed(int from) {
    for (int word = from / Long.SIZE; word < usedBits.length; word++) {
      long bits = word == from / Long.SIZE ? usedBits[word] & -1L << from : usedBits[word];
      if (bits != 0) {
        return word * Long.SIZE + Long.numberOfTrailingZeros(bits);
      }
    }
    return NONE;
  }

  public int count() {
    return count;
  }

  /** The used slots' share of the columns' memory. */
  public long bytes() {
    return columnBytes * count / ((long) Math.max(KEPT_CHUNKS, chunksInUse) * CHUNK);
  }

  private abstract class Column {
    Column() {
      columns.add(this);
    }

    abstract void grow(int chunks);

    abstract void drop(int chunk);

    <A> void dropChunk(@Nullable A[] chunks, int chunk, int slotBytes) {
      if (chunks[chunk] != null) {
        chunks[chunk] = null;
        columnBytes -= (long) slotBytes * CHUNK;
      }
    }

    <A> A addChunk(@Nullable A[] chunks, int chunk, A values, int slotBytes) {
      chunks[chunk] = values;
      columnBytes += (long) slotBytes * CHUNK;
      return values;
    }
  }

  /** Make every column before the first slot is taken. */
  public final class Longs extends Column {
    private long[][] chunks = new long[0][];

    public long get(int slot) {
      long[] values = chunks[slot >> SHIFT];
      return values == null ? 0 : values[slot & MASK];
    }

    public void set(int slot, long value) {
      long[] values = chunks[slot >> SHIFT];
      if (values != null) {
        values[slot & MASK] = value;
      } else if (value != 0) {
        addChunk(chunks, slot >> SHIFT, new long[CHUNK], Long.BYTES)[slot & MASK] = value;
      }
    }

    @Override
    void grow(int count) {
      chunks = Arrays.copyOf(chunks, count);
    }

    @Override
    void drop(int chunk) {
      dropChunk(chunks, chunk, Long.BYTES);
    }
  }

  /** As {@link Longs}. */
  public final class Ints extends Column {
    private int[][] chunks = new int[0][];

    public int get(int slot) {
      int[] values = chunks[slot >> SHIFT];
      return values == null ? 0 : values[slot & MASK];
    }

    public void set(int slot, int value) {
      int[] values = chunks[slot >> SHIFT];
      if (values != null) {
        values[slot & MASK] = value;
      } else if (value != 0) {
        addChunk(chunks, slot >> SHIFT, new int[CHUNK], Integer.BYTES)[slot & MASK] = value;
      }
    }

    @Override
    void grow(int count) {
      chunks = Arrays.copyOf(chunks, count);
    }

    @Override
    void drop(int chunk) {
      dropChunk(chunks, chunk, Integer.BYTES);
    }
  }

  /** As {@link Longs}. */
  public final class Refs<T> extends Column {
    private @Nullable Object[][] chunks = new Object[0][];

    @SuppressWarnings("unchecked") // Only set() stores here.
    public @Nullable T get(int slot) {
      @Nullable Object[] values = chunks[slot >> SHIFT];
      return values == null ? null : (T) values[slot & MASK];
    }

    public void set(int slot, @Nullable T value) {
      @Nullable Object[] values = chunks[slot >> SHIFT];
      if (values != null) {
        values[slot & MASK] = value;
      } else if (value != null) {
        addChunk(chunks, slot >> SHIFT, new Object[CHUNK], Integer.BYTES)[slot & MASK] = value;
      }
    }

    @Override
    void grow(int count) {
      chunks = Arrays.copyOf(chunks, count);
    }

    @Override
    void drop(int chunk) {
      dropChunk(chunks, chunk, Integer.BYTES);
    }
  }
}
