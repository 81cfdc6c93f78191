package io.warrenmq.runtime.embedded;

import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Topology;
import io.warrenmq.runtime.embedded.journal.Journal;
import io.warrenmq.runtime.embedded.journal.JournalSizes;
import io.warrenmq.runtime.embedded.journal.SimulatedDisk;
import io.warrenmq.runtime.embedded.journal.Snapshot;
import io.warrenmq.runtime.support.Micros;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;

/**
 * One seeded history of one store: bursts of operations, clock steps and restarts, and if it is
 * hostile also crashes, failed syncs and a full disk. The seed decides everything.
 */
final class Simulation {

  /** Tolerated garbage and the reserve, which is large where a record takes half a segment. */
  private static final int SEGMENTS_OF_OVERHEAD = 22;

  private static final int BYTES_BESIDE_A_BODY = 300;

  private record Backup(Snapshot snapshot, Aftermath content) {}

  private final RandomGenerator random;
  private final boolean hostile;
  private final Map<Event, Long> events;
  private final Consumer<Supplier<String>> trace;
  private final ManualTime time = new ManualTime();
  private final SimulatedDisk disk;
  private final JournalSizes sizes;
  private final Workload workload;
  private final Model model;
  private final ModelTimers timers;
  private final Starts starts;

  private long latestTime = time.wall;
  private boolean diskIsFull;
  private boolean crashed;
  private Session session;
  private Handlers handlers;
  private Backup backup;

  Simulation(
      long seed, boolean hostile, Map<Event, Long> events, Consumer<Supplier<String>> trace) {
    this.hostile = hostile;
    this.events = events;
    this.trace = trace;
    random = new SplittableRandom(seed);
    disk = new SimulatedDisk(random);
    workload = new Workload(random, time);
    sizes =
        workload.any(
            List.of(
                new JournalSizes(4096, 4096, 256),
                SteppedBroker.TINY,
                new JournalSizes(8192, 8192, 4096)));
    model = new Model(time, Workload::policy, Workload.EXCHANGES);
    timers = new ModelTimers(model);
    starts = new Starts(sizes, model, workload, random, this::count);
  }

  private void count(Event event) {
    events.merge(event, 1L, Long::sum);
    trace.accept(event::toString);
  }

  /** Runs so many lives of the process, and then checks what the last one left. */
  void run(int lives) {
    for (int life = 0; life < lives; life++) {
      recover();
      try {
        live();
        count(Event.GRACEFUL_STOP);
        crashed = false;
        disk.restartProcess();
      } catch (Session.Ended e) {
        if (session.stepped.engine.compactor.isMakingRoom()) {
          count(Event.CRASH_IN_COMPACTION);
        }
        crash();
      }
      if (!diskIsFull && workload.oneIn(3)) {
        setWallClock(time.wall + Micros.of(workload.ticks(12).minus(workload.ticks(8))));
      }
    }
    recover();
  }

  private void crash() {
    crashed = true;
    if (disk.hasFailedASync()) {
      count(Event.FAILED_SYNC);
    }
    if (diskIsFull) {
      count(Event.CRASH_ON_A_FULL_DISK);
    }
    if (workload.oneIn(2)) {
      count(Event.POWER_LOSS);
      disk.losePower();
    } else {
      count(Event.PROCESS_KILL);
      disk.restartProcess();
    }
  }

  private void planFault(int mostChanges) {
    if (workload.oneIn(5)) {
      disk.failSyncAfter(random.nextInt(mostChanges / 3));
    } else {
      disk.crashAfter(random.nextInt(mostChanges));
    }
  }

  private void recover() {
    SteppedBroker stepped = null;
    while (stepped == null) {
      if (hostile && workload.oneIn(5)) {
        planFault(9);
      }
      try {
        SteppedBroker opened = starts.open(disk);
        // The model goes on from what the start did with the suspects, so that must be synced.
        opened.engine.journal.syncNow();
        stepped = opened;
      } catch (UncheckedIOException e) {
        if (!disk.isDown() && !disk.hasFailedASync()) {
          throw e;
        }
        count(Event.CRASH_IN_RECOVERY);
        crash();
      }
    }
    disk.restartProcess();
    model.restart(starts.check(stepped, model.store.aftermath, crashed));
    session = new Session(stepped, model, workload, disk, trace);
    handlers = new Handlers(session);
    backup = null;
  }

  private void live() {
    if (hostile) {
      planFault(workload.oneIn(4) ? 400 : 100);
    }
    if (timers.run() && diskIsFull) {
      freeTheDisk();
    }

    session.compare(latestTime);
    if (!diskIsFull) {
      Topology topology = workload.topology();
      session.begin("declare", topology);
      session.expectDone(session.stepped.broker.declare(topology), () -> model.declare(topology));
      session.begin("prune", topology);
      session.expect(
          session.stepped.broker.prune(topology),
          () -> model.prune(topology),
          (expected, stale) -> expected.equals(Set.copyOf((List<?>) stale)));
      session.compare(latestTime);
    }
    Operations operations = new Operations(session, handlers);
    boolean declared = !diskIsFull;
    while (true) {
      count(Event.BURST);
      boolean pending = diskIsFull ? burstOnAFullDisk() : burst(operations);
      if (!pending && (workload.oneIn(hostile ? 30 : 12) || !(declared || diskIsFull))) {
        session.close();
        return;
      }
      session.compare(latestTime);
      lookAfterTheDisk();
    }
  }

  /** Returns whether the broker has work of its own left from it. */
  private boolean burst(Operations operations) {
    if (workload.oneIn(8)) {
      operations.anyOrderedOne(time.wall < latestTime);
      timers.run();
      return true;
    }
    for (int claims = random.nextInt(7); claims > 0; claims--) {
      Destination at = workload.queue();
      boolean empty = !model.store.definitions.containsKey(at) || model.deliverable(at).isEmpty();
      if ((!empty || workload.oneIn(8)) && handlers.claim(at) == null) {
        break;
      }
    }
    boolean pending = timers.run();
    int mostSteps = random.nextInt(1, 6);
    for (int left = random.nextInt(24); left > 0 && !pending; left--) {
      operations.anyQuickOne();
      pending = timers.run();
      runALittle(mostSteps);
    }
    if (pending) {
      return true;
    }
    if (workload.oneIn(operations.isCrowded() ? 2 : 6)) {
      operations.anyBulkOperation();
    } else if (workload.oneIn(15)) {
      new ClientOperations(session).delete();
    } else if (workload.oneIn(2)) {
      session.awaitAnswers();
      stepClock();
    } else {
      return false;
    }
    timers.run();
    return true;
  }

  private void runALittle(int mostSteps) {
    time.real += random.nextInt(10_000);
    for (int steps = random.nextInt(mostSteps); steps > 0; steps--) {
      session.stepped.step();
    }
    if (hostile && workload.oneIn(300)) {
      throw new Session.Ended();
    }
  }

  private void stepClock() {
    long step = Micros.of(workload.ticks(workload.oneIn(10) ? 30 : 4));
    if (workload.oneIn(6)) {
      // A running broker may keep ready what has once fallen due, so the model allows either.
      long floor =
          model.store.select(copy -> !copy.immediate && copy.due <= time.wall).stream()
              .mapToLong(copy -> copy.due)
              .max()
              .orElse(0);
      setWallClock(Math.max(floor, time.wall - step));
    } else {
      time.steady += workload.oneIn(6) ? 0 : step;
      setWallClock(time.wall + step);
    }
  }

  private void setWallClock(long to) {
    if (to < time.wall) {
      count(Event.CLOCK_SET_BACK);
    }
    time.wall = to;
    latestTime = Math.max(latestTime, to);
    trace.accept(() -> "The wall clock shows " + to);
  }

  private void lookAfterTheDisk() {
    Journal journal = session.stepped.engine.journal;
    if (backup != null) {
      if (workload.oneIn(2)) {
        starts.restore(backup.snapshot(), backup.content(), hostile && workload.oneIn(3));
        session.stepped.engine.loop.mailbox.complete(backup.snapshot()::close);
        backup = null;
        session.stepped.rest();
      }
    } else if (diskIsFull) {
      return;
    } else if (workload.oneIn(20)) {
      Snapshot snapshot =
          session.stepped.await(session.stepped.engine.calls.ask(journal::snapshot));
      List<Copy> copies = model.store.copies.stream().map(Copy::clone).toList();
      backup = new Backup(snapshot, new Aftermath(copies, model.store.definitions));
    } else if (hostile && workload.oneIn(30)) {
      session.begin("The disk fills up");
      disk.leaveFree(workload.oneIn(2) ? 0 : random.nextInt(3 * sizes.maxSegment()));
      diskIsFull = true;

    } else {
      long live =
          model.store.copies.stream()
              .mapToLong(copy -> copy.message.envelope().body().length + BYTES_BESIDE_A_BODY)
              .sum();
      long most =
          3 * live
              + (long) SEGMENTS_OF_OVERHEAD
                  * Math.max(sizes.maxSegment(), 2 * workload.largestBody);
      if (disk.usedBytes() > most) {
        throw new AssertionError(
            live + " live bytes take " + disk.usedBytes() + " of the disk: " + disk.list());
      }
    }
  }

  private boolean burstOnAFullDisk() {
    FullDiskBursts bursts = new FullDiskBursts(session, handlers, this::count);
    if (workload.oneIn(4)) {
      freeTheDisk();
      session.stepped.idle(Duration.ofSeconds(1));
      Session.same("A send once there is room", true, bursts.trySend());
    } else if (workload.oneIn(2)) {
      bursts.sendUntilRefused();
    } else {
      bursts.drain();
    }
    boolean pending = timers.run();
    if (pending) {
      freeTheDisk();
    }
    return pending;
  }

  private void freeTheDisk() {
    session.begin("The disk has room again");
    disk.enlarge();
    diskIsFull = false;

    time.real += Micros.SECOND;
  }
}
