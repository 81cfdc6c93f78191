package io.warrenmq.runtime.embedded;

import io.warrenmq.BrokerFullException;
import io.warrenmq.runtime.support.Micros;
import java.util.concurrent.atomic.AtomicLong;

/** The limits of the broker as a whole: unconfirmed bytes, the index and the disk. */
final class BrokerLimits {
  private static final long RECHECK = 50 * Micros.MILLISECOND;

  private final Engine engine;
  private final EntryTable entries;
  private final AtomicLong unconfirmedBytes = new AtomicLong();
  private final Alarms.Alarm recheck;

  BrokerLimits(Engine engine) {
    this.engine = engine;
    entries = engine.entries;
    // The status must recover even if nobody tries to send.
    recheck =
        engine.realAlarms.create(() -> engine.status.setFull(roomFor(0) == DiskBudget.Room.NO));
  }

  /** On the sender's thread. One message alone is always admitted, however small the limit. */
  void admit(int bytes) {
    long most = engine.settings.maxUnconfirmedBytes();
    long before = unconfirmedBytes.getAndAdd(bytes);
    if (bytes > 0 && before > 0 && before + bytes > most) {
      dismiss(bytes);
      throw new BrokerFullException(
          ("Sends of %d bytes await the disk, and quarkus.warren.max-unconfirmed-bytes is %d."
                  + " Await some before sending more")
              .formatted(before, most));
    }
  }

  void dismiss(int bytes) {
    unconfirmedBytes.addAndGet(-bytes);
  }

  /** Whether something new, of this many bytes in the journal, may be stored. */
  DiskBudget.Room roomFor(int bytes) {
    DiskBudget.Room room = isIndexFull() ? DiskBudget.Room.NO : engine.disk.forSend(bytes);
    if (room == DiskBudget.Room.NO) {
      engine.status.setFull(true);
      recheck.ringIn(RECHECK);
    }
    return room;
  }

  /** Why there is no room. */
  BrokerFullException refusal() {
    if (isIndexFull()) {
      return new BrokerFullException(
          "The index of %d stored messages has reached quarkus.warren.max-index-memory, %d bytes"
              .formatted(entries.count(), engine.settings.maxIndexBytes()));
    }
    return new BrokerFullException(
        "The disk of Warren's data directory is full, or at quarkus.warren.min-free-disk."
            + " Sends resume once there is room"
            + engine.journal.lastFaultMakingRoom().map(fault -> " (" + fault + ")").orElse(""));
  }

  private boolean isIndexFull() {
    return entries.bytes() >= engine.settings.maxIndexBytes();
  }

  /** What is stored may multiply past the limit, or an index full of it could never drain. */
  boolean isIndexOverfull() {
    return entries.bytes() - entries.bytes() / 5 >= engine.settings.maxIndexBytes();
  }
}
