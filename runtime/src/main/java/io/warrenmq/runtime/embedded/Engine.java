package io.warrenmq.runtime.embedded;

import io.warrenmq.WarrenException;
import io.warrenmq.runtime.embedded.journal.Journal;
import io.warrenmq.runtime.support.Micros;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.concurrent.locks.LockSupport;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * All of the broker's state, and the turn that moves it on. One thread takes the turns. No step of
 * a turn waits for a read or runs an application's code, and each is capped, so none starves
 * another.
 */
final class Engine {
  static final String STOPPED = "Warren's store has stopped, and needs a restart";
  private static final int COMMANDS_A_TURN = 1024;
  private static final int BYTES_A_TURN = 4 << 20;
  private static final int ENTRIES_A_TURN = 8192;
  private static final int STEPS_A_TURN = 16;
  private static final long FILE_CHECK_INTERVAL = 250 * Micros.MILLISECOND;
  private static final long FULL_HEAP_RETRY_NANOS = 100_000_000;

  final BrokerSettings settings;
  final Time time;
  final RandomGenerator random;
  final Mailbox mailbox;
  final BrokerCalls calls;
  final BrokerStatus status = new BrokerStatus();
  final Alarms wallAlarms;
  final Alarms steadyAlarms;
  final Alarms realAlarms;
  final EntryTable entries;
  final QueueRegistry registry;
  final Bindings bindings;
  final BulkOperations bulk;
  final KeyedEntries keys;
  final BrokerLimits limits;
  final SendProcessor sendProcessor;
  final Prefetchers prefetchers;
  final BodyMemory bodyMemory = new BodyMemory();
  final Settlements settlements;
  final CrashIsolation isolation;
  final Rerouter rerouter;
  final BodyLoader loader;
  final Compactor compactor;

  final Journal journal;
  final RecordWriter writer;
  final HeldSends heldSends;
  final DiskBudget disk;
  final GroupCommit commits;

  private final ArrayDeque<QueueState> awake = new ArrayDeque<>();
  private final ArrayDeque<Runnable> steps = new ArrayDeque<>();
  private final ArrayDeque<Command> deferred = new ArrayDeque<>();
  private final Alarms.Alarm fileCheck;
  private long now;
  private boolean stalled;
  private boolean hasRoom = true;
  private boolean expectsAnswer;
  private volatile boolean stopped;
  private volatile boolean closeRequested;

  /** Freed at a failure, so that callers can be told even if the heap stays full. */
  @SuppressWarnings("UnusedVariable")
  private byte @Nullable [] heapForFailure = new byte[1_000_000];

  /** Recovers the store. The parts keep this engine, and must not use it while they are made. */
  Engine(BrokerSettings settings, Time time, Journal.Parts parts, Mailbox mailbox)
      throws IOException {
    FaultLog.load();
    this.settings = settings;
    this.time = time;
    this.mailbox = mailbox;
    random = parts.random();
    calls = new BrokerCalls(this);
    wallAlarms = new Alarms(time::wall);
    steadyAlarms = new Alarms(time::steady);
    realAlarms = new Alarms(time::real);
    entries = new EntryTable(random.nextLong());
    registry = new QueueRegistry(this);
    bindings = new Bindings(this);
    bulk = new BulkOperations(this);
    keys = new KeyedEntries(this);
    limits = new BrokerLimits(this);
    sendProcessor = new SendProcessor(this);
    prefetchers = new Prefetchers();
    settlements = new Settlements(this);
    isolation = new CrashIsolation(this);
    rerouter = new Rerouter(this);
    loader = new BodyLoader(this);
    compactor = new Compactor(this, parts.sizes());
    JournalReplay restore = new JournalReplay(this);
    journal = new Journal(parts, settings.salvage(), restore);
    writer = new RecordWriter(journal, entries);
    heldSends = new HeldSends(entries, keys, writer, sendProcessor::schedule);
    disk = new DiskBudget(this, journal, parts.sizes());
    commits = new GroupCommit(journal, time, realAlarms);
    now = time.wall();
    restore.finish();
    fileCheck = realAlarms.create(this::checkFiles);
    fileCheck.ringIn(FILE_CHECK_INTERVAL);
  }

  /** Writes and syncs go on succeeding in a file that has been deleted. */
  private void checkFiles() {
    journal.checkFiles();
    fileCheck.ringIn(FILE_CHECK_INTERVAL);
  }

  /** The wall clock, as last read. Never later than the true time, so nothing falls due early. */
  long now() {
    return now;
  }

  /** For a time that a wait is counted from. */
  long freshNow() {
    now = time.wall();
    return now;
  }

  void attend(QueueState queue) {
    awake.add(queue);
  }

  /** Runs a step of some longer work in a later turn. */
  void later(Runnable step) {
    steps.add(step);
  }

  /** Returns whether another thread had asked for anything. */
  boolean turn() {
    if (stopped) {
      return false;
    }
    Throwable abortedBy = mailbox.abortedBy();
    if (abortedBy != null) {
      fail(abortedBy);
      return false;
    }
    try {
      freshNow();
      journal.forgetFreeSpace();
      runCompletions();
      boolean asked = runCommands();
      if (!stopped) {
        work();
        commit();
      }
      return asked;
    } catch (RuntimeException | Error e) {
      fail(e);
      return false;
    }
  }

  private void runCompletions() {
    for (Runnable done = mailbox.pollCompletion(); done != null; done = mailbox.pollCompletion()) {
      done.run();
    }
  }

  private boolean runCommands() {
    long start = journal.usedBytes();
    int count = 0;
    stalled = false;
    for (;
        count < COMMANDS_A_TURN && !stopped && journal.usedBytes() - start < BYTES_A_TURN;
        count++) {
      DiskBudget.Room room = disk.forSmallRecords();
      hasRoom = room == DiskBudget.Room.YES;
      boolean wasDeferred = hasRoom && !deferred.isEmpty();
      Command command = wasDeferred ? deferred.getFirst() : mailbox.peek();
      if (command == null) {
        break;
      }
      if (room == DiskBudget.Room.NO && !command.needsNoRoom()) {
        deferred.add(command);
      } else if (room == DiskBudget.Room.SOON || !command.run(this)) {
        stalled = true;
        break;
      }
      if (wasDeferred) {
        deferred.removeFirst();
      } else if (!stopped) {
        mailbox.removeFirst();
      }
    }
    return count > 0;
  }

  private void work() {
    wallAlarms.ringDue();
    steadyAlarms.ringDue();
    realAlarms.ringDue();
    freshNow();
    hasRoom = disk.forSmallRecords() == DiskBudget.Room.YES;
    if (hasRoom) {
      sendProcessor.retryWaiting();
      for (int left = Math.min(steps.size(), STEPS_A_TURN); left > 0; left--) {
        steps.removeFirst().run();
      }
      rerouter.work();
      int budget = ENTRIES_A_TURN;
      for (int left = awake.size(); left > 0 && budget > 0; left--) {
        budget -= 1 + awake.removeFirst().work(budget);
      }
    }
    compactor.work();
  }

  /** Consumers get only what is written as taken, and nobody gets what is not synced. */
  private void commit() {
    expectsAnswer = false;
    writer.flushBatches();
    commits.write();
    prefetchers.publish();
    commits.releaseSynced();
    if (commits.needsSync()) {
      commits.sync(!mailbox.hasCommands() && !hasWorkOfItsOwn());
      prefetchers.publish();
      commits.releaseSynced();
    }
  }

  void expectAnswer() {
    expectsAnswer = true;
  }

  /** Whether the last turn handed out a message whose outcome others wait for. */
  boolean expectsAnswer() {
    return expectsAnswer;
  }

  boolean hasWork() {
    return mailbox.hasCompletions() || (!stalled && mailbox.hasCommands()) || hasWorkOfItsOwn();
  }

  private boolean hasWorkOfItsOwn() {
    return hasRoom
        && (!awake.isEmpty()
            || !steps.isEmpty()
            || rerouter.hasWork()
            || (!stalled && !deferred.isEmpty()));
  }

  /** Whether all that is due has gone as far as it can without a handler or the clock. */
  boolean isSettled() {
    return !hasWorkOfItsOwn() && !loader.isBusy() && microsToNextChange() > 0;
  }

  /** Until the next due time, expiry, lapse or rate-limited delivery, at the earliest. */
  long microsToNextChange() {
    return Math.min(wallAlarms.microsToNext(), steadyAlarms.microsToNext());
  }

  boolean isStopped() {
    return stopped;
  }

  /** Stops cleanly, after all that was posted before. Any thread may ask. */
  void requestClose() {
    closeRequested = true;
    if (stopped) {
      return;
    }
    try {
      mailbox.post(
          new Command() {
            @Override
            public boolean run(Engine engine) {
              close();
              return true;
            }

            @Override
            public boolean needsNoRoom() {
              return true;
            }
          });
    } catch (OutOfMemoryError e) {
      mailbox.abort(e);
    }
  }

  void stopDeliveries() {
    prefetchers.stop();
    registry.queues().forEach(queue -> queue.deliveries.withdrawAll());
  }

  private void close() {
    disk.close();
    stopDeliveries();
    registry.queues().forEach(queue -> queue.deliveries.recall(delivery -> true));
    writer.flushBatches();
    commits.write();
    journal.close();
    commits.releaseSynced();
    stop(new WarrenException("Warren has stopped"));
  }

  /** Nothing is tried again: after a failed write, the page cache and the disk may differ. */
  private void fail(Throwable cause) {
    // First what takes no memory, since that may be what has run out.
    stopped = true;
    heapForFailure = null;
    status.failed(STOPPED);
    for (boolean last = false; !reportFailure(cause) && !last; last = closeRequested) {
      LockSupport.parkNanos(FULL_HEAP_RETRY_NANOS);
    }
  }

  /**
   * Fails every caller, and returns false if the heap was too full for that. Nothing here may use a
   * lambda or join strings with +: their first use links code, which a full heap can break for
   * good.
   */
  private boolean reportFailure(Throwable cause) {
    try {
      String detail =
          cause instanceof Error || cause.getMessage() == null
              ? cause.toString()
              : cause.getMessage();
      String reason = String.join(": ", STOPPED, detail);
      status.failed(reason);
      stop(new WarrenException(reason, cause));
      FaultLog.logStop(reason, cause);
      return true;
    } catch (Error heapStillFull) {
      // A full heap also shows as an InternalError or a LinkageError.
      return false;
    }
  }

  /** May be run again, and then tells only those whom it has not told. */
  private void stop(WarrenException reason) {
    stopped = true;
    commits.abandonAll(reason);
    sendProcessor.abandonWaiting(reason);
    for (Command command : deferred) {
      command.abandon(reason);
    }
    mailbox.close(reason);
    calls.abandonAll(reason);
  }
}
