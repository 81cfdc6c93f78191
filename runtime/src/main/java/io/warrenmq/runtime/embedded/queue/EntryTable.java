package io.warrenmq.runtime.embedded.queue;

import static java.util.Objects.requireNonNull;

import io.warrenmq.runtime.backend.model.DeathReason;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.policy.Expiry;
import io.warrenmq.runtime.embedded.index.KeyIndex;
import io.warrenmq.runtime.embedded.index.Ranking;
import io.warrenmq.runtime.embedded.index.SegmentUsage;
import io.warrenmq.runtime.embedded.index.Slots;
import io.warrenmq.runtime.embedded.loop.TimerQueue;
import io.warrenmq.runtime.embedded.records.EntryState;
import io.warrenmq.runtime.embedded.records.IndexedFields;
import io.warrenmq.runtime.support.Micros;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The in-memory index. An entry is one message in one queue; it has a slot, which is its row in
 * these columns. A plain entry takes 40 bytes here and 4 to 8 in its queue.
 */
public final class EntryTable {
  /** The position of an entry that has no body in the journal. */
  public static final long NO_BODY = 0;

  // The bits column holds the stored flags in its lowest byte, and the following above them.
  private static final int STORED_FLAGS = 0xff;
  private static final int PRIORITY_SHIFT = 8;
  private static final int DEATH_REASON_SHIFT = 16;
  private static final int STATUS_SHIFT = 20;
  private static final int NIBBLE = 0xf;
  private static final int TOP_PRIORITY = 0xff;

  /** The entry is in flight, but already removed from the journal. */
  public static final int CANCELLED = 1 << 24;

  /** The entry is among its queue's expiring entries. */
  static final int EXPIRING = 1 << 25;

  /** The entry's TTL is zero, but a consumer had room for it, so it gets a second to be claimed. */
  public static final int ZERO_TTL_GRACE = 1 << 26;

  /** How a TTL of zero is stored, since zero stands for no TTL. */
  private static final long ZERO_TTL = 1;

  /** Due times fit below this bit, so a priority can sit above. */
  private static final int PRIORITY_KEY_SHIFT = 54;

  private static final int BYTES_IN_QUEUE = 8;
  private static final List<EntryStatus> STATUSES = List.of(EntryStatus.values());
  private static final List<DeathReason> REASONS = List.of(DeathReason.values());

  private final Slots slots = new Slots();
  private final Slots.Longs numbers = slots.new Longs();
  private final Slots.Longs dues = slots.new Longs();
  private final Slots.Longs positions = slots.new Longs();
  private final Slots.Ints lengths = slots.new Ints();
  private final Slots.Ints shares = slots.new Ints();
  private final Slots.Ints bits = slots.new Ints();
  private final Slots.Refs<QueueState> queues = slots.new Refs<>();
  private final Slots.Ints attempts = slots.new Ints();
  private final Slots.Longs ttls = slots.new Longs();
  private final Slots.Longs ttlStarts = slots.new Longs();
  private final Slots.Ints countedBytes = slots.new Ints();
  private final Slots.Refs<Destination> origins = slots.new Refs<>();
  private final Slots.Refs<Groups.Group> groups = slots.new Refs<>();
  private final Slots.Refs<Reservation> reservations = slots.new Refs<>();
  private long otherBytes;

  @SuppressWarnings("UnusedVariable") // Writing it keeps the JIT from dropping the reads.
  private long prefetched;

  public final KeyIndex keys;
  public final SegmentUsage usage = new SegmentUsage();

  public final Ranking byPriority =
      new Ranking(slot -> priorityKey(priority(slot)) | due(slot), numbers);
  public final Ranking byDue = new Ranking(this::due, numbers);
  final Ranking byExpiry = new Ranking(this::expiresAt, numbers);
  final Ranking inGroup =
      new Ranking(slot -> has(slot, EntryState.HOLDS_GROUP) ? 0 : due(slot), numbers);

  public EntryTable(long seed) {
    keys = new KeyIndex(slots, seed);
  }

  /** Where the entries of this priority start in {@link #byPriority}. */
  public static long priorityKey(int priority) {
    return (long) (TOP_PRIORITY - priority) << PRIORITY_KEY_SHIFT;
  }

  public static long ttlMicros(Duration ttl) {
    return Math.max(ZERO_TTL, Micros.of(ttl));
  }

  /** The new entry has no body yet, and is not scheduled. */
  public int add(EntryState state, QueueState queue, IndexedFields indexedFields) {
    int slot = slots.take();
    numbers.set(slot, state.number());
    positions.set(slot, NO_BODY);
    queues.set(slot, queue);
    countedBytes.set(slot, 0);
    store(slot, state);
    if (indexedFields.key() != null) {
      keys.add(slot, queue.id, indexedFields.key().text(), indexedFields.key().messageId());
    }
    if (indexedFields.group() != null) {
      groups.set(slot, queue.groups.join(indexedFields.group()));
    }
    return slot;
  }

  /** The entry must be unscheduled. */
  public void overwrite(int slot, EntryState state, QueueState queue) {
    move(slot, queue);
    queue.count(null, -1);
    store(slot, state);
  }

  private void store(int slot, EntryState state) {
    dues.set(slot, state.due());
    attempts.set(slot, state.attempts());
    bits.set(slot, (state.flags() & STORED_FLAGS) | state.priority() << PRIORITY_SHIFT);
    setPendingDeathReason(slot, state.pendingDeathReason());
    ttls.set(slot, state.ttl());
    ttlStarts.set(slot, state.ttlStart());
    setCountedBytes(slot, state.countedBytes());
    origins.set(slot, queue(slot).count(state.origin(), 1));
  }

  /** The entry must be unscheduled. A dead letter loses its origin. */
  public void move(int slot, QueueState to) {
    QueueState from = queue(slot);
    from.count(origin(slot), -1);
    to.count(null, 1);
    origins.set(slot, null);
    if (from != to) {
      setCountedBytes(slot, 0);
      queues.set(slot, to);
      keys.move(slot, to.id);
      Groups.Group group = group(slot);
      if (group != null) {
        groups.set(slot, to.groups.join(group.name));
        from.groups.leave(group);
      }
    }
  }

  /** The entry must be unscheduled. */
  public void free(int slot) {
    dropBody(slot);
    setCountedBytes(slot, 0);
    keys.remove(slot);
    QueueState queue = queue(slot);
    queue.count(origin(slot), -1);
    Groups.Group group = group(slot);
    groups.set(slot, null);
    origins.set(slot, null);
    queues.set(slot, null);
    slots.free(slot);
    if (group != null) {
      queue.groups.leave(group);
    }
  }

  public EntryState state(int slot) {
    return new EntryState(
        number(slot),
        queue(slot).storedId(),
        due(slot),
        attempts(slot),
        priority(slot),
        bits.get(slot) & STORED_FLAGS,
        ttls.get(slot),
        ttlStarts.get(slot),
        countedBytes(slot),
        origin(slot),
        pendingDeathReason(slot));
  }

  /** {@code share} is this entry's part of the bytes that its records take in the journal. */
  public void setBody(int slot, long position, int length, int share) {
    dropBody(slot);
    positions.set(slot, position);
    lengths.set(slot, length);
    shares.set(slot, share);
    usage.add(position, 1, length, share);
  }

  public void dropBody(int slot) {
    if (position(slot) != NO_BODY) {
      usage.add(position(slot), -1, -length(slot), -shares.get(slot));
      positions.set(slot, NO_BODY);
    }
  }

  /** Whether the slot still stands for that entry, and the journal still has it. */
  public boolean isStored(int slot, long number) {
    return isUsed(slot) && number(slot) == number && !has(slot, CANCELLED);
  }

  /** Loads the columns that scheduling the entry reads into the processor's cache. */
  public void prefetch(int slot) {
    prefetched += due(slot) + number(slot) + bits.get(slot) + queue(slot).id;
  }

  public int count() {
    return slots.count();
  }

  public boolean isUsed(int slot) {
    return slots.isUsed(slot);
  }

  public int nextUsed(int from) {
    return slots.nextUsed(from);
  }

  /** What counts against the index limit. */
  public long bytes() {
    return slots.bytes() + (long) count() * BYTES_IN_QUEUE + keys.bytes() + otherBytes;
  }

  /** Adds other memory, such as a queue's, to the index's total. Negative to free it. */
  public void account(long bytes) {
    otherBytes += bytes;
  }

  public long number(int slot) {
    return numbers.get(slot);
  }

  public QueueState queue(int slot) {
    return requireNonNull(queues.get(slot));
  }

  public long position(int slot) {
    return positions.get(slot);
  }

  public int length(int slot) {
    return lengths.get(slot);
  }

  public long due(int slot) {
    return dues.get(slot);
  }

  boolean isDue(int slot, long now) {
    return has(slot, EntryState.IMMEDIATE) || due(slot) <= now;
  }

  /** Moves the due time for another attempt. The TTL goes on counting from the first due time. */
  public void postpone(int slot, long now, long delay) {
    long ttlStart = ttlStart(slot);
    reschedule(slot, now, now + delay);
    ttlStarts.set(slot, ttlStart);
  }

  public void reschedule(int slot, long now, long due) {
    dues.set(slot, Math.max(now, due));
    ttlStarts.set(slot, Expiry.FROM_DUE_TIME);
    set(slot, EntryState.IMMEDIATE, due <= now);
  }

  private long ttlStart(int slot) {
    return Expiry.ttlStart(ttlStarts.get(slot), due(slot));
  }

  /** By the shorter of its own TTL and its queue's, or {@link TimerQueue#NEVER} with neither. */
  long expiresAt(int slot) {
    long ttl = has(slot, ZERO_TTL_GRACE) ? Micros.SECOND : ttl(slot);
    return ttl == TimerQueue.NEVER ? ttl : ttlStart(slot) + (ttl == ZERO_TTL ? 0 : ttl);
  }

  boolean hasZeroTtl(int slot) {
    return ttl(slot) == ZERO_TTL;
  }

  private long ttl(int slot) {
    long own = ttls.get(slot);
    return Math.min(own == 0 ? TimerQueue.NEVER : own, queue(slot).ttl());
  }

  public int countedBytes(int slot) {
    return countedBytes.get(slot);
  }

  void setCountedBytes(int slot, int bytes) {
    int change = bytes - countedBytes(slot);
    if (change != 0) {
      queue(slot).countBytes(change);
      countedBytes.set(slot, bytes);
    }
  }

  public int attempts(int slot) {
    return attempts.get(slot);
  }

  public void setAttempts(int slot, int spent) {
    attempts.set(slot, spent);
  }

  public @Nullable Destination origin(int slot) {
    return origins.get(slot);
  }

  public Groups.@Nullable Group group(int slot) {
    return groups.get(slot);
  }

  public @Nullable Reservation reservation(int slot) {
    return reservations.get(slot);
  }

  public void setReservation(int slot, @Nullable Reservation reservation) {
    reservations.set(slot, reservation);
  }

  /** Whether a handler has claimed the entry, and its outcome is not yet applied. */
  public boolean isInFlight(int slot) {
    Reservation reservation = reservation(slot);
    return reservation != null && !reservation.isReserved();
  }

  public boolean isWaiting(int slot) {
    return switch (status(slot)) {
      case DELAYED, READY, BLOCKED -> true;
      case DELIVERING -> !isInFlight(slot);
      case UNSCHEDULED, UNCOMMITTED, DEAD_LETTERING -> false;
    };
  }

  public boolean has(int slot, int flag) {
    return (bits.get(slot) & flag) != 0;
  }

  public void set(int slot, int flags, boolean on) {
    bits.set(slot, on ? bits.get(slot) | flags : bits.get(slot) & ~flags);
  }

  public int priority(int slot) {
    return bits.get(slot) >> PRIORITY_SHIFT & TOP_PRIORITY;
  }

  public int crashes(int slot) {
    return (bits.get(slot) & EntryState.CRASHES) >> EntryState.CRASHES_SHIFT;
  }

  public void setCrashes(int slot, int crashes) {
    bits.set(slot, (bits.get(slot) & ~EntryState.CRASHES) | crashes << EntryState.CRASHES_SHIFT);
  }

  public @Nullable DeathReason pendingDeathReason(int slot) {
    int code = nibble(slot, DEATH_REASON_SHIFT);
    return code == 0 ? null : REASONS.get(code - 1);
  }

  public void setPendingDeathReason(int slot, @Nullable DeathReason reason) {
    setNibble(slot, DEATH_REASON_SHIFT, reason == null ? 0 : REASONS.indexOf(reason) + 1);
  }

  public EntryStatus status(int slot) {
    return STATUSES.get(nibble(slot, STATUS_SHIFT));
  }

  @SuppressWarnings("EnumOrdinal") // The ordinal is never stored.
  public void setStatus(int slot, EntryStatus status) {
    setNibble(slot, STATUS_SHIFT, status.ordinal());
  }

  private int nibble(int slot, int shift) {
    return bits.get(slot) >> shift & NIBBLE;
  }

  private void setNibble(int slot, int shift, int value) {
    bits.set(slot, (bits.get(slot) & ~(NIBBLE << shift)) | value << shift);
  }
}
