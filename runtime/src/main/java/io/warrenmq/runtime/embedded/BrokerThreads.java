package io.warrenmq.runtime.embedded;

import io.warrenmq.runtime.embedded.journal.disk.DiskExecutors;
import io.warrenmq.runtime.embedded.loop.Alarms;
import io.warrenmq.runtime.embedded.loop.Mailbox;
import io.warrenmq.runtime.support.Micros;
import java.time.Duration;
import java.util.concurrent.Executor;

/** The thread that takes the engine's turns, and the journal's workers. */
final class BrokerThreads {
  /**
   * A quick handler acks sooner than a parked thread could be woken. No other wait is spun for:
   * with few cores, that takes the core from the very thread that was just answered.
   */
  private static final long SPIN_NANOS = 30_000;

  /** For so long after work, acks collect without waking the broker. */
  private static final long SHORT_SLEEP = 500;

  /** No alarm rings when the wall clock jumps, so it is looked at this often. */
  private static final long LONGEST_SLEEP = 500 * Micros.MILLISECOND;

  private final Mailbox mailbox;
  private final WorkerThread syncer;
  private final WorkerThread reader;
  private final WorkerThread files;
  private final WorkerThread backups;
  private final WorkerThread turns;

  BrokerThreads(Mailbox mailbox) {
    this.mailbox = mailbox;
    syncer = new WorkerThread("warren-sync", mailbox);
    reader = new WorkerThread("warren-read", mailbox);
    files = new WorkerThread("warren-files", mailbox);
    backups = new WorkerThread("warren-backup", mailbox);
    turns = new WorkerThread("warren-broker", mailbox);
  }

  DiskExecutors workers() {
    return new DiskExecutors(syncer, reader, files, mailbox::complete);
  }

  Executor backups() {
    return backups;
  }

  void start(Engine engine) {
    turns.execute(
        () -> {
          while (!engine.loop.isStopped()) {
            boolean asked = engine.turn();
            try {
              if (!engine.hasWork() && !engine.loop.isStopped()) {
                sleep(engine, asked);
              }
            } catch (RuntimeException | Error e) {
              mailbox.abort(e);
            }
          }
        });
  }

  private static void sleep(Engine engine, boolean asked) {
    if (engine.loop.expectsAnswer()) {
      for (long start = System.nanoTime(); System.nanoTime() - start < SPIN_NANOS; ) {
        if (engine.hasWork()) {
          return;
        }
        Thread.onSpinWait();
      }
    }
    long change = engine.loop.microsToNextChange();
    if (change != Alarms.NEVER) {
      change =
          engine.loop.time.isFrozen() && change > 0
              ? LONGEST_SLEEP
              : Math.min(change, LONGEST_SLEEP);
    }
    long sleep = Math.min(change, engine.loop.realAlarms.microsToNext());
    engine.loop.mailbox.await(asked ? Math.min(sleep, SHORT_SLEEP) : sleep, asked, engine::hasWork);
  }

  /**
   * Waits for the engine to stop, and then for the workers. A backup under way fails.
   *
   * @return false if one of them is still at work after that long
   */
  boolean join(Duration timeout) {
    long deadline = System.nanoTime() + timeout.toNanos();
    boolean ended =
        turns.finishBy(deadline)
            && syncer.finishBy(deadline)
            && reader.finishBy(deadline)
            && files.finishBy(deadline);
    backups.finish();
    return ended;
  }
}
