package io.warrenmq.runtime.embedded.index;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.warrenmq.runtime.backend.model.MessageId;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Finds entries by queue and key. Those that share both are chained, so that a dead-letter queue
 * full of one key costs no more than one full of many.
 */
public final class KeyIndex {
  /** A stored key: the queue's id, the two halves of the message's id, and the key's UTF-8. */
  private static final int TEXT = 3 * Long.BYTES;

  /** An array's header and padding, and a share of the table. */
  private static final int OVERHEAD_BYTES = 36;

  private final SlotTable table = new SlotTable();
  private final long seed;
  private final Slots.Refs<byte[]> keys;

  // Each holds a slot plus one, so that an entry with no neighbour takes no memory.
  private final Slots.Ints older;
  private final Slots.Ints newer;

  private long bytes;

  /** The seed keeps senders from choosing keys that collide. */
  public KeyIndex(Slots slots, long seed) {
    this.seed = seed;
    keys = slots.new Refs<>();
    older = slots.new Ints();
    newer = slots.new Ints();
  }

  public void add(int slot, long queue, String key, MessageId id) {
    link(slot, stored(queue, key, id.sentAtMicros(), id.counter()));
  }

  private void link(int slot, byte[] key) {
    int hash = hash(key);
    int newest = find(hash, key);
    keys.set(slot, key);
    older.set(slot, newest + 1);
    newer.set(slot, 0);
    if (newest == Slots.NONE) {
      table.add(hash, slot);
    } else {
      newer.set(newest, slot + 1);
      table.replace(hash, newest, slot);
    }
    bytes += key.length + OVERHEAD_BYTES;
  }

  /** Does nothing for an entry with no key. */
  public void remove(int slot) {
    byte[] key = keys.get(slot);
    if (key == null) {
      return;
    }
    int before = older(slot);
    int after = newer.get(slot) - 1;
    if (before != Slots.NONE) {
      newer.set(before, after + 1);
    }
    if (after != Slots.NONE) {
      older.set(after, before + 1);
    } else if (before != Slots.NONE) {
      table.replace(hash(key), slot, before);
    } else {
      table.remove(hash(key), slot);
    }
    keys.set(slot, null);
    bytes -= key.length + OVERHEAD_BYTES;
  }

  public void move(int slot, long toQueue) {
    byte[] key = keys.get(slot);
    if (key != null) {
      remove(slot);
      link(slot, ByteBuffer.wrap(key).putLong(toQueue).array());
    }
  }

  /** The newest entry with this key, or {@link Slots#NONE}. */
  public int newest(long queue, String key) {
    byte[] wanted = stored(queue, key, 0, 0);
    return find(hash(wanted), wanted);
  }

  /** The next entry with the same key, or {@link Slots#NONE}. */
  public int older(int slot) {
    return older.get(slot) - 1;
  }

  public MessageId messageId(int slot) {
    ByteBuffer key = ByteBuffer.wrap(requireNonNull(keys.get(slot)));
    return new MessageId(key.getLong(Long.BYTES), key.getLong(2 * Long.BYTES));
  }

  public long bytes() {
    return bytes;
  }

  private int find(int hash, byte[] wanted) {
    return table.find(
        hash,
        slot -> {
          byte[] key = requireNonNull(keys.get(slot));
          return Arrays.equals(key, 0, Long.BYTES, wanted, 0, Long.BYTES)
              && Arrays.equals(key, TEXT, key.length, wanted, TEXT, wanted.length);
        });
  }

  private static byte[] stored(long queue, String key, long sentAt, long counter) {
    byte[] text = key.getBytes(UTF_8);
    ByteBuffer stored = ByteBuffer.allocate(TEXT + text.length);
    return stored.putLong(queue).putLong(sentAt).putLong(counter).put(text).array();
  }

  private int hash(byte[] key) {
    long hash = SlotTable.mix(seed ^ ByteBuffer.wrap(key).getLong());
    for (int i = TEXT; i < key.length; i++) {
      hash = SlotTable.mix(hash + key[i]);
    }
    return (int) hash;
  }
}
