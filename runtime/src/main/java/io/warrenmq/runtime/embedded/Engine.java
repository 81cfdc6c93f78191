package io.warrenmq.runtime.embedded;

import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Transaction;
import io.warrenmq.runtime.embedded.admin.BulkOperations;
import io.warrenmq.runtime.embedded.admin.QueueCounts;
import io.warrenmq.runtime.embedded.admin.QueueScanner;
import io.warrenmq.runtime.embedded.delivery.BodyMemory;
import io.warrenmq.runtime.embedded.delivery.CrashIsolation;
import io.warrenmq.runtime.embedded.delivery.Prefetcher;
import io.warrenmq.runtime.embedded.delivery.QueueDeliveries;
import io.warrenmq.runtime.embedded.delivery.QueueLimits;
import io.warrenmq.runtime.embedded.delivery.Settlements;
import io.warrenmq.runtime.embedded.journal.Journal;
import io.warrenmq.runtime.embedded.loop.BrokerCalls;
import io.warrenmq.runtime.embedded.loop.BrokerStatus;
import io.warrenmq.runtime.embedded.loop.Command;
import io.warrenmq.runtime.embedded.loop.FaultLog;
import io.warrenmq.runtime.embedded.loop.GroupCommit;
import io.warrenmq.runtime.embedded.loop.Loop;
import io.warrenmq.runtime.embedded.loop.Mailbox;
import io.warrenmq.runtime.embedded.loop.Time;
import io.warrenmq.runtime.embedded.loop.TimerQueue;
import io.warrenmq.runtime.embedded.queue.EntryTable;
import io.warrenmq.runtime.embedded.queue.QueueState;
import io.warrenmq.runtime.embedded.records.Body;
import io.warrenmq.runtime.embedded.records.Change;
import io.warrenmq.runtime.embedded.recovery.JournalReplay;
import io.warrenmq.runtime.embedded.recovery.QueueRecovery;
import io.warrenmq.runtime.embedded.send.BrokerTransaction;
import io.warrenmq.runtime.embedded.send.Enqueuer;
import io.warrenmq.runtime.embedded.send.HeldSends;
import io.warrenmq.runtime.embedded.send.KeyChanges;
import io.warrenmq.runtime.embedded.send.KeyedEntries;
import io.warrenmq.runtime.embedded.send.Rerouter;
import io.warrenmq.runtime.embedded.send.SendProcessor;
import io.warrenmq.runtime.embedded.send.Senders;
import io.warrenmq.runtime.embedded.send.TransactionState;
import io.warrenmq.runtime.embedded.send.UnconfirmedBytes;
import io.warrenmq.runtime.embedded.storage.BodyLoader;
import io.warrenmq.runtime.embedded.storage.BrokerLimits;
import io.warrenmq.runtime.embedded.storage.Compactor;
import io.warrenmq.runtime.embedded.storage.DiskBudget;
import io.warrenmq.runtime.embedded.storage.RecordWriter;
import io.warrenmq.runtime.embedded.topology.QueueRegistry;
import io.warrenmq.runtime.support.Micros;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Assembles the broker's parts, and runs them in turns on the broker's thread. A turn runs
 * commands, does the work that is due, and commits. No step waits for a read or runs application
 * code, and each is capped, so that none starves another.
 */
final class Engine {
  private static final int COMMANDS_PER_TURN = 1024;
  private static final int BYTES_PER_TURN = 4 << 20;
  private static final int ENTRIES_PER_TURN = 8192;
  private static final int STEPS_PER_TURN = 16;
  private static final long FILE_CHECK_INTERVAL = 250 * Micros.MILLISECOND;
  private static final long FULL_HEAP_RETRY_NANOS = 100_000_000;

  final BrokerStatus status = new BrokerStatus();
  final BodyMemory bodyMemory = new BodyMemory();
  final Loop loop;
  final EntryTable entries;
  final Journal journal;
  final GroupCommit commits;
  final BrokerCalls calls;
  final RecordWriter writer;
  final BrokerLimits limits;
  final BodyLoader loader;
  final Compactor compactor;
  final CrashIsolation isolation;
  final Prefetcher prefetcher;
  final QueueRegistry registry;
  final KeyChanges keyChanges;
  final Senders senders;
  final QueueScanner scanner;
  final QueueCounts counts;
  final BulkOperations bulk;

  private final Mailbox mailbox;
  private final DiskBudget disk;
  private final QueueLimits queueLimits;
  private final Settlements settlements;
  private final KeyedEntries keys;
  private final HeldSends heldSends;
  private final SendProcessor sendProcessor;
  private final Rerouter rerouter;
  private final ArrayDeque<QueueState> wokenQueues = new ArrayDeque<>();
  private final ArrayDeque<Command> deferred = new ArrayDeque<>();
  private final TimerQueue.Timer fileCheck;

  private boolean stalled;
  private boolean hasRoom = true;

  private volatile boolean closeRequested;

  /** Freed at a failure, so that callers can be told even if the heap stays full. */
  @SuppressWarnings("UnusedVariable")
  private byte @Nullable [] heapForFailure = new byte[1_000_000];

  /** Recovers the store, and assembles the parts from the lowest layer up. */
  Engine(BrokerSettings settings, Time time, Journal.Parts parts, Mailbox mailbox)
      throws IOException {
    FaultLog.load();
    this.mailbox = mailbox;
    loop = new Loop(time, mailbox);
    entries = new EntryTable(parts.random().nextLong());
    JournalReplay replay = new JournalReplay(entries, this::newQueue, status);
    journal = new Journal(parts, settings.salvage(), replay);
    journal.raiseHighWater(replay.highestNumber());
    commits = new GroupCommit(journal, time, loop.realTimers);
    calls = new BrokerCalls(mailbox, commits);

    writer = new RecordWriter(journal, entries);
    disk =
        new DiskBudget(loop, entries, journal, writer, parts.sizes(), settings.minFreeDiskBytes());
    limits = new BrokerLimits(loop, entries, journal, disk, status, settings.maxIndexBytes());
    loader = new BodyLoader(loop, entries, journal, writer, limits, commits, status);
    compactor =
        new Compactor(
            loop,
            entries,
            journal,
            parts.sizes(),
            writer,
            disk,
            limits,
            loader,
            commits,
            this::definitions);

    queueLimits = new QueueLimits(entries, writer);
    isolation = new CrashIsolation(loop, entries, writer);
    settlements =
        new Settlements(loop, entries, writer, disk, queueLimits, parts.random(), this::deadLetter);
    prefetcher =
        new Prefetcher(loop, entries, bodyMemory, isolation, writer, loader, compactor, commits);

    registry =
        new QueueRegistry(
            entries,
            writer,
            status,
            settings.policies(),
            settings.namedQueues(),
            this::newQueue,
            this::newDeliveries,
            this::empty);

    Enqueuer enqueuer = new Enqueuer(entries, writer, queueLimits, status);
    keys = new KeyedEntries(entries);
    heldSends = new HeldSends(entries, keys, writer, enqueuer);
    keyChanges = new KeyChanges(loop, entries, keys, heldSends, writer);
    sendProcessor =
        new SendProcessor(
            loop,
            entries,
            registry,
            limits,
            queueLimits,
            keys,
            heldSends,
            enqueuer,
            commits,
            status);
    senders =
        new Senders(
            loop,
            sendProcessor,
            settings.maxMessageBytes(),
            new UnconfirmedBytes(settings.maxUnconfirmedBytes()));
    rerouter = new Rerouter(loop, entries, registry, enqueuer, loader, writer, disk, limits);

    scanner = new QueueScanner(loop, entries, registry, writer, loader);
    counts = new QueueCounts(loop, entries, registry);
    bulk = new BulkOperations(loop, entries, journal, writer, scanner, rerouter);

    loop.refreshNow();
    new QueueRecovery(replay, entries, registry, writer, settlements, status).run();
    fileCheck = loop.realTimers.create(this::checkFiles);
    fileCheck.fireIn(FILE_CHECK_INTERVAL);
  }

  Transaction newTransaction() {
    return new BrokerTransaction(
        calls,
        registry,
        senders,
        new TransactionState(entries, keys, keyChanges, heldSends, writer));
  }

  private QueueState newQueue(long id, boolean temporary) {
    return new QueueState(id, temporary, loop, entries, wokenQueues::add);
  }

  private QueueDeliveries newDeliveries(QueueState queue) {
    return new QueueDeliveries(
        queue,
        loop,
        entries,
        bodyMemory,
        isolation,
        settlements,
        queueLimits,
        commits,
        status,
        () -> registry.delete(queue, () -> {}));
  }

  // Callbacks from a lower layer to a part that is assembled later.

  private List<Change> definitions() {
    return registry.definitions();
  }

  private boolean deadLetter(int slot, Body body) {
    return rerouter.deadLetter(slot, body);
  }

  private void empty(QueueState queue, Runnable done) {
    bulk.empty(queue, done);
  }

  /** Writes and syncs still succeed on a deleted file, so a deletion has to be looked for. */
  private void checkFiles() {
    journal.checkFiles();
    fileCheck.fireIn(FILE_CHECK_INTERVAL);
  }

  /** Returns whether the turn ran any command. */
  boolean turn() {
    if (loop.isStopped()) {
      return false;
    }
    Throwable abortedBy = mailbox.abortedBy();
    if (abortedBy != null) {
      fail(abortedBy);
      return false;
    }
    try {
      loop.refreshNow();
      journal.forgetFreeSpace();
      runCompletions();
      boolean ranCommands = runCommands();
      if (!loop.isStopped()) {
        work();
        commit();
      }
      return ranCommands;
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
        count < COMMANDS_PER_TURN
            && !loop.isStopped()
            && journal.usedBytes() - start < BYTES_PER_TURN;
        count++) {
      DiskBudget.Room room = limits.roomForSmallRecords();
      hasRoom = room == DiskBudget.Room.YES;
      boolean wasDeferred = hasRoom && !deferred.isEmpty();
      Command command = wasDeferred ? deferred.getFirst() : mailbox.peek();
      if (command == null) {
        break;
      }
      if (room == DiskBudget.Room.NO && !command.runsWhenDiskIsFull()) {
        deferred.add(command);
      } else if (room == DiskBudget.Room.SOON || !command.run()) {
        stalled = true;
        break;
      }
      if (wasDeferred) {
        deferred.removeFirst();
      } else if (!loop.isStopped()) {
        mailbox.removeFirst();
      }
    }
    return count > 0;
  }

  private void work() {
    loop.fireDueTimers();
    loop.refreshNow();
    hasRoom = limits.roomForSmallRecords() == DiskBudget.Room.YES;
    if (hasRoom) {
      sendProcessor.retryWaiting();
      loop.runSteps(STEPS_PER_TURN);
      rerouter.work();
      int budget = ENTRIES_PER_TURN;
      for (int left = wokenQueues.size(); left > 0 && budget > 0; left--) {
        budget -= 1 + work(wokenQueues.removeFirst(), budget);
      }
    }
    compactor.work();
  }

  /** Consumers get nothing until all that is due is ready, or messages would come out of order. */
  private int work(QueueState queue, int budget) {
    int used = queue.work(budget);
    if (used < budget) {
      rerouter.addIfPending(queue);
      used += prefetcher.fill(queue);
    }
    return used;
  }

  /** Deliveries and replies go out only once their records are written or synced. */
  private void commit() {
    loop.setExpectsOutcome(false);
    writer.flushBatches();
    commits.write();
    prefetcher.publish();
    commits.releaseSynced();
    if (commits.needsSync()) {
      commits.sync(!mailbox.hasCommands() && !hasWorkOfItsOwn());
      prefetcher.publish();
      commits.releaseSynced();
    }
  }

  boolean hasWork() {
    return mailbox.hasCompletions() || (!stalled && mailbox.hasCommands()) || hasWorkOfItsOwn();
  }

  private boolean hasWorkOfItsOwn() {
    return hasRoom
        && (!wokenQueues.isEmpty()
            || loop.hasSteps()
            || rerouter.hasWork()
            || (!stalled && !deferred.isEmpty()));
  }

  /** Whether nothing more can happen until a handler ends or time passes. */
  boolean isSettled() {
    return !hasWorkOfItsOwn() && !loader.isBusy() && loop.microsToNextChange() > 0;
  }

  /** Stops cleanly, after the commands posted so far. Any thread may call it. */
  void requestClose() {
    closeRequested = true;
    if (loop.isStopped()) {
      return;
    }
    try {
      mailbox.post(
          new Command() {
            @Override
            public boolean run() {
              close();
              return true;
            }

            @Override
            public boolean runsWhenDiskIsFull() {
              return true;
            }
          });
    } catch (OutOfMemoryError e) {
      mailbox.abort(e);
    }
  }

  void stopDeliveries() {
    prefetcher.stop();
    registry.queues().forEach(queue -> QueueDeliveries.of(queue).withdrawAll());
  }

  private void close() {
    disk.close();
    stopDeliveries();
    registry.queues().forEach(queue -> QueueDeliveries.of(queue).recall(delivery -> true));
    writer.flushBatches();
    commits.write();
    journal.close();
    commits.releaseSynced();
    stop(new WarrenException("Warren has stopped"));
  }

  /** A failure is final: after a failed write, the page cache and the disk may differ. */
  private void fail(Throwable cause) {
    // These steps allocate nothing, since the heap may be full.
    loop.stop();
    heapForFailure = null;
    status.failed(FaultLog.STOPPED);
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
      String reason = String.join(": ", FaultLog.STOPPED, detail);
      status.failed(reason);
      stop(new WarrenException(reason, cause));
      FaultLog.logStop(reason, cause);
      return true;
    } catch (Error heapStillFull) {
      // A full heap also shows as an InternalError or a LinkageError.
      return false;
    }
  }

  /** Safe to run again after a full heap has cut it short: no caller is failed twice. */
  private void stop(WarrenException reason) {
    loop.stop();
    commits.abandonAll(reason);
    sendProcessor.abandonWaiting(reason);
    for (Command command : deferred) {
      command.abandon(reason);
    }
    mailbox.close(reason);
    calls.abandonAll(reason);
  }
}
