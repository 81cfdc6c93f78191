package io.warrenmq.runtime.embedded.loop;

import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.metrics.Timing;
import io.warrenmq.runtime.embedded.journal.Journal;
import io.warrenmq.runtime.support.Micros;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Lets many replies share one sync. A reply waits until the journal is synced past all that its
 * turn wrote, and what arrives during one sync shares the next. Records that nobody waits for are
 * synced a little later.
 */
public final class GroupCommit {
  /** An answer that is held back until the state that it depends on is synced. */
  public interface Reply {
    void release();

    /** The store stopped before the sync. */
    default void abandon(WarrenException reason) {}
  }

  private static final long LAZY_SYNC = 40 * Micros.MILLISECOND;

  /** A sync quicker than this is not worth the two wake-ups of handing it to a thread. */
  private static final long QUICK_SYNC = 600;

  /** A sync lingers for at most the usual time of a sync, divided by this. */
  private static final int LINGER_DIVISOR = 4;

  private record Batch(long end, List<Reply> replies) {}

  public final Timing syncs = new Timing();

  private final Journal journal;
  private final Time time;
  private final TimerQueue.Timer lazySync;
  private final TimerQueue.Timer lingerEnd;

  /** Not an {@code ArrayDeque}, which loses its contents if the heap fills while it grows. */
  private final ConcurrentLinkedQueue<Batch> waiting = new ConcurrentLinkedQueue<>();

  private List<Reply> ofThisTurn = new ArrayList<>();
  private final List<Reply> unsynced = new ArrayList<>();
  private boolean syncRequested;
  private long wanted;
  private long usualSyncMicros;
  private int waitingReplies;
  private int lingerUntilReplies;

  public GroupCommit(Journal journal, Time time, TimerQueue realTimers) {
    this.journal = journal;
    this.time = time;
    lingerEnd = realTimers.create(() -> lingerUntilReplies = 0);
    lazySync =
        realTimers.create(
            () -> {
              requestSync();
              journal.writeWithSyncPosition();
            });
  }

  public void add(Reply reply) {
    ofThisTurn.add(reply);
    waitingReplies++;
    requestSync();
  }

  /** For a reply that waits only until the turn's records are written. */
  void addUnsynced(Reply reply) {
    unsynced.add(reply);
  }

  /** Has this turn's records synced as soon as possible. */
  public void requestSync() {
    syncRequested = true;
  }

  /** Call once all of the turn's records are appended. */
  public void write() {
    journal.write();
    if (!ofThisTurn.isEmpty()) {
      waiting.add(new Batch(journal.end(), ofThisTurn));
      ofThisTurn = new ArrayList<>();
    }
    if (syncRequested) {
      wanted = journal.end();
      syncRequested = false;
    }
    if (!journal.isAtRest()) {
      lazySync.fireIn(LAZY_SYNC);
    }
  }

  /** Every record before this position is on the disk. */
  public long synced() {
    return journal.synced();
  }

  public boolean needsSync() {
    return wanted > journal.synced()
        && !journal.isSyncing()
        && waitingReplies >= lingerUntilReplies;
  }

  /** Syncs on this thread if the broker is idle and the disk quick, else in the background. */
  public void sync(boolean otherwiseIdle) {
    lingerUntilReplies = 0;
    lingerEnd.cancel();
    long start = time.real();
    Runnable measure =
        () -> {
          long took = time.real() - start;
          syncs.add(took);
          usualSyncMicros += (took - usualSyncMicros) / 8;
        };
    if (otherwiseIdle && usualSyncMicros < QUICK_SYNC) {
      journal.syncNow();
      measure.run();
    } else {
      journal.syncInBackground(measure);
    }
  }

  public void releaseSynced() {
    unsynced.forEach(Reply::release);
    unsynced.clear();
    int before = waitingReplies;
    while (!waiting.isEmpty() && waiting.element().end() <= journal.synced()) {
      // Removed only afterwards, so that a failure in between still abandons the rest.
      waiting.element().replies().forEach(Reply::release);
      waitingReplies -= waiting.remove().replies().size();
    }
    if (waitingReplies < before && usualSyncMicros >= QUICK_SYNC) {
      linger(before);
    }
  }

  /**
   * Delays the next sync briefly for the senders just answered. Senders that await each send would
   * otherwise split into two sets, each of which just misses the other's sync.
   */
  private void linger(int replies) {
    lingerUntilReplies = replies;
    lingerEnd.fireIn(usualSyncMicros / LINGER_DIVISOR);
  }

  public void abandonAll(WarrenException reason) {
    for (Batch batch : waiting) {
      abandon(batch.replies(), reason);
    }
    abandon(ofThisTurn, reason);
    waiting.clear();
    ofThisTurn.clear();
  }

  private static void abandon(List<Reply> replies, WarrenException reason) {
    for (Reply reply : replies) {
      reply.abandon(reason);
    }
  }
}
