package io.warrenmq.runtime.embedded.storage;

import io.warrenmq.BrokerFullException;
import io.warrenmq.runtime.embedded.journal.Journal;
import io.warrenmq.runtime.embedded.loop.BrokerStatus;
import io.warrenmq.runtime.embedded.loop.Loop;
import io.warrenmq.runtime.embedded.loop.TimerQueue;
import io.warrenmq.runtime.embedded.queue.EntryTable;
import io.warrenmq.runtime.support.Micros;

/** Checks writes against the limits of the broker as a whole: the index's memory and the disk. */
public final class BrokerLimits {
  private static final long RECHECK = 50 * Micros.MILLISECOND;

  private final EntryTable entries;
  private final Journal journal;
  private final DiskBudget disk;
  private final BrokerStatus status;
  private final long maxIndexBytes;

  private final TimerQueue.Timer recheck;

  public BrokerLimits(
      Loop loop,
      EntryTable entries,
      Journal journal,
      DiskBudget disk,
      BrokerStatus status,
      long maxIndexBytes) {
    this.entries = entries;
    this.journal = journal;
    this.disk = disk;
    this.status = status;
    this.maxIndexBytes = maxIndexBytes;
    // The status must recover even if nobody tries to send.
    recheck = loop.realTimers.create(() -> status.setFull(roomFor(0) == DiskBudget.Room.NO));
  }

  /** Whether something new, of this many bytes in the journal, may be stored. */
  public DiskBudget.Room roomFor(int bytes) {
    DiskBudget.Room room = isIndexFull() ? DiskBudget.Room.NO : disk.forSend(bytes);
    if (room == DiskBudget.Room.NO) {
      status.setFull(true);
      recheck.fireIn(RECHECK);
    }
    return room;
  }

  /** Whether records without a body, such as acks, may be written. */
  public DiskBudget.Room roomForSmallRecords() {
    // A lack of space to overwrite stops deliveries, so health must show it even if nobody sends.
    return disk.canOverwrite() ? disk.forSmallRecords() : roomFor(0);
  }

  /** Runs a step again when there may be room for it. */
  void retryLater(Runnable step) {
    disk.retryLater(step, isIndexOverfull());
  }

  /** The exception that says which limit is reached. */
  public BrokerFullException refusal() {
    if (isIndexFull()) {
      return new BrokerFullException(
          "The index of %d stored messages has reached quarkus.warren.max-index-memory, %d bytes"
              .formatted(entries.count(), maxIndexBytes));
    }
    return new BrokerFullException(
        "The disk of Warren's data directory is full, or at quarkus.warren.min-free-disk."
            + " Sends resume once there is room"
            + journal.lastFaultMakingRoom().map(fault -> " (" + fault + ")").orElse(""));
  }

  private boolean isIndexFull() {
    return entries.bytes() >= maxIndexBytes;
  }

  /** Routing stored messages may pass the limit by a quarter, or a full index could never drain. */
  public boolean isIndexOverfull() {
    return entries.bytes() - entries.bytes() / 5 >= maxIndexBytes;
  }
}
