package io.warrenmq.runtime.embedded.records;

import io.warrenmq.runtime.backend.model.DeathReason;
import io.warrenmq.runtime.backend.model.Destination;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * All that is stored about one message in one queue.
 *
 * <pre>
 * | number | queue | due | attempts | priority | flags | present | the optional fields |
 * </pre>
 *
 * @param queue the id of its queue or exchange, or {@link #TEMPORARY}
 * @param ttl its own, or zero
 * @param ttlStart when it first fell due, or zero if that is {@code due}
 * @param countedBytes its body's length if its queue limits those, or zero
 * @param origin for a dead letter, where it died
 * @param pendingDeathReason why it is to be dead-lettered, if it waits for that
 */
public record EntryState(
    long number,
    long queue,
    long due,
    int attempts,
    int priority,
    int flags,
    long ttl,
    long ttlStart,
    int countedBytes,
    @Nullable Destination origin,
    @Nullable DeathReason pendingDeathReason) {
  /** The queue id of a temporary queue's entries, which the next start drops. */
  public static final long TEMPORARY = 0;

  /** The entry was due when it was added, and stays due if the clock is set back. */
  public static final int IMMEDIATE = 1;

  /** The entry has been tried, and its group waits for it. */
  public static final int HOLDS_GROUP = 1 << 1;

  /** The entry has been reserved for a consumer, so a handler may have it. */
  public static final int TAKEN = 1 << 2;

  /** The entry is being handled alone, to see whether it crashes the process. */
  public static final int ISOLATED = 1 << 3;

  /** The three bits from here count the crashes during which it was taken. */
  public static final int CRASHES_SHIFT = 4;

  public static final int CRASHES = 7 << CRASHES_SHIFT;

  private static final int HAS_TTL = 1;
  private static final int HAS_TTL_START = 1 << 1;
  private static final int HAS_ORIGIN = 1 << 2;
  private static final int HAS_DEATH_REASON = 1 << 3;
  private static final int HAS_COUNTED_BYTES = 1 << 4;

  void write(RecordOutput out) {
    out.putCount(number).putCount(queue).putLong(due).putCount(attempts);
    out.putByte(priority).putCount(flags);
    out.putByte(
        (ttl == 0 ? 0 : HAS_TTL)
            | (ttlStart == 0 ? 0 : HAS_TTL_START)
            | (countedBytes == 0 ? 0 : HAS_COUNTED_BYTES)
            | (origin == null ? 0 : HAS_ORIGIN)
            | (pendingDeathReason == null ? 0 : HAS_DEATH_REASON));
    if (ttl != 0) {
      out.putCount(ttl);
    }
    if (ttlStart != 0) {
      out.putLong(ttlStart);
    }
    if (countedBytes != 0) {
      out.putCount(countedBytes);
    }
    if (origin != null) {
      out.putByte(Codes.KINDS.indexOf(origin.kind())).putText(origin.name());
    }
    if (pendingDeathReason != null) {
      out.putByte(Codes.REASONS.indexOf(pendingDeathReason));
    }
  }

  static EntryState read(ByteBuffer in) {
    long number = RecordInput.count(in);
    long queue = RecordInput.count(in);
    long due = in.getLong();
    int attempts = (int) RecordInput.count(in);
    int priority = Byte.toUnsignedInt(in.get());
    int flags = (int) RecordInput.count(in);
    int present = in.get();
    return new EntryState(
        number,
        queue,
        due,
        attempts,
        priority,
        flags,
        (present & HAS_TTL) == 0 ? 0 : RecordInput.count(in),
        (present & HAS_TTL_START) == 0 ? 0 : in.getLong(),
        (present & HAS_COUNTED_BYTES) == 0 ? 0 : (int) RecordInput.count(in),
        (present & HAS_ORIGIN) == 0
            ? null
            : new Destination(RecordInput.choice(Codes.KINDS, in.get()), RecordInput.text(in)),
        (present & HAS_DEATH_REASON) == 0 ? null : RecordInput.choice(Codes.REASONS, in.get()));
  }
}
