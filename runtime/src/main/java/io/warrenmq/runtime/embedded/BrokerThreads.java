package io.warrenmq.runtime.embedded;

import io.warrenmq.runtime.embedded.journal.disk.DiskExecutors;
import io.warrenmq.runtime.embedded.loop.Mailbox;
import io.warrenmq.runtime.embedded.loop.TimerQueue;
import io.warrenmq.runtime.support.Micros;
import java.time.Duration;
import java.util.concurrent.Executor;

/** The broker's thread, which runs the engine's turns, and the threads that work the disk. */
final class BrokerThreads {
  /**
   * How long to spin for an ack that other messages wait for: a quick handler acks sooner than a
   * parked thread wakes. Spinning in other cases would take a core from the callers.
   */
  private static final long SPIN_NANOS = 30_000;

  /** For this long after a turn with commands, acks collect without waking the broker. */
  private static final long SHORT_SLEEP = 500;

  /** No timer fires when the wall clock jumps, so the clock is read at least this often. */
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
            boolean ranCommands = engine.turn();
            try {
              if (!engine.hasWork() && !engine.loop.isStopped()) {
                sleep(engine, ranCommands);
              }
            } catch (RuntimeException | Error e) {
              mailbox.abort(e);
            }
          }
        });
  }

  private static void sleep(Engine engine, boolean ranCommands) {
    if (engine.loop.expectsOutcome()) {
      for (long start = System.nanoTime(); System.nanoTime() - start < SPIN_NANOS; ) {
        if (engine.hasWork()) {
          return;
        }
        Thread.onSpinWait();
      }
    }
    long change = engine.loop.microsToNextChange();
    if (change != TimerQueue.NEVER) {
      change =
          engine.loop.time.isFrozen() && change > 0
              ? LONGEST_SLEEP
              : Math.min(change, LONGEST_SLEEP);
    }
    long sleep = Math.min(change, engine.loop.realTimers.microsToNext());
    engine.loop.mailbox.await(
        ranCommands ? Math.min(sleep, SHORT_SLEEP) : sleep, ranCommands, engine::hasWork);
  }

  /**
   * Waits for the engine to stop, and then for the workers. A backup under way fails.
   *
   * @return false if a thread is still running after the timeout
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
