package io.warrenmq.runtime.broker;

import io.warrenmq.runtime.backend.Micros;
import io.warrenmq.runtime.journal.Workers;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** The thread that takes the engine's turns, and the journal's workers. */
final class BrokerThreads {
  /**
   * A quick handler acks sooner than a parked thread could be woken. No other wait is spun for:
   * with few cores, that takes the core from the very thread that was just answered.
   */
  private static final long SPIN_NANOS = 30_000;

  /** For so long after work, acks collect without waking the broker. */
  private static final long DOZE = 500;

  /** No alarm rings when the wall clock jumps, so it is looked at this often. */
  private static final long LONGEST_SLEEP = 500 * Micros.MILLISECOND;

  private final ExecutorService syncer = worker("warren-sync");
  private final ExecutorService reader = worker("warren-read");
  private final ExecutorService filer = worker("warren-files");
  private final ExecutorService backups = worker("warren-backup");
  private final ExecutorService turns = worker("warren-broker");

  private static ExecutorService worker(String name) {
    return Executors.newSingleThreadExecutor(
        task -> {
          Thread thread = new Thread(null, task, name, 0, false);
          thread.setDaemon(true);
          return thread;
        });
  }

  Workers workers(Mailbox mailbox) {
    return new Workers(syncer, reader, filer, mailbox::complete);
  }

  Executor backups() {
    return backups;
  }

  void start(Engine engine) {
    turns.execute(
        () -> {
          while (!engine.isStopped()) {
            boolean asked = engine.turn();
            if (!engine.hasWork() && !engine.isStopped()) {
              rest(engine, asked);
            }
          }
        });
  }

  private static void rest(Engine engine, boolean asked) {
    if (engine.expectsAnswer()) {
      for (long start = System.nanoTime(); System.nanoTime() - start < SPIN_NANOS; ) {
        if (engine.hasWork()) {
          return;
        }
        Thread.onSpinWait();
      }
    }
    long change = engine.microsToNextChange();
    if (change != Alarms.NEVER) {
      change =
          engine.time.isFrozen() && change > 0 ? LONGEST_SLEEP : Math.min(change, LONGEST_SLEEP);
    }
    long sleep = Math.min(change, engine.realAlarms.microsToNext());
    engine.mailbox.await(asked ? Math.min(sleep, DOZE) : sleep, asked, engine::hasWork);
  }

  /** Waits for the engine to stop, and then for the workers. A backup under way fails. */
  void join() {
    boolean interrupted = Thread.interrupted();
    for (ExecutorService executor : List.of(turns, syncer, reader, filer)) {
      executor.shutdown();
      // The lock must outlast every write, so an interrupt cannot cut this short.
      while (!executor.isTerminated()) {
        try {
          executor.awaitTermination(1, TimeUnit.MINUTES);
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
    }
    backups.shutdown();
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
