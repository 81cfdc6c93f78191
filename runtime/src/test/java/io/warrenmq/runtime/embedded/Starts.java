package io.warrenmq.runtime.embedded;

import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.model.DeathReason;
import io.warrenmq.runtime.embedded.journal.JournalSizes;
import io.warrenmq.runtime.embedded.journal.SimulatedDisk;
import io.warrenmq.runtime.embedded.journal.Snapshot;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;

/** Starts brokers on the disks of a {@link Simulation}, and checks what they find. */
record Starts(
    JournalSizes sizes,
    Model model,
    Workload workload,
    RandomGenerator random,
    Consumer<Event> events) {
  private static final BrokerSettings SETTINGS = Setup.settings(Workload::policy);

  SteppedBroker open(SimulatedDisk disk) {
    return new SteppedBroker(disk, sizes, SETTINGS, model.time, random);
  }

  /** After a crash a taken message holds its group, and one suspect may have spent an attempt. */
  StoreInspection check(SteppedBroker stepped, Aftermath aftermath, boolean afterCrash) {
    StoreInspection found = Session.inspect(stepped, workload);
    Session.same("The number of damage reports", 0L, stepped.broker.status().damageReports());
    Set<Copy> spentAnAttempt = new HashSet<>();
    aftermath.check(
        found,
        (expected, copy) -> {
          if (expected.holdsGroup != copy.holdsGroup && !(afterCrash && copy.holdsGroup)) {
            return false;
          }
          if (expected.describes(copy) || !afterCrash || expected.crashes == 0) {
            return expected.describes(copy);
          }
          Copy tried = expected.clone();
          model.spendAttempt(tried, null, DeathReason.CRASHED);
          if (tried.describes(copy)) {
            spentAnAttempt.add(copy);
          }
          return tried.describes(copy);
        });
    if (spentAnAttempt.size() > 1) {
      throw new AssertionError("One crash spent an attempt of each of " + spentAnAttempt);
    }
    spentAnAttempt.forEach(copy -> events.accept(Event.ATTEMPT_SPENT_IN_ISOLATION));
    return found;
  }

  /**
   * A finished backup holds what the store held at its start. One cut short must not pass for it.
   */
  void restore(Snapshot snapshot, Aftermath content, boolean mayCrash) {
    SimulatedDisk target = new SimulatedDisk(random);
    if (mayCrash) {
      target.crashAfter(random.nextInt(30));
    }
    boolean finished = true;
    try {
      snapshot.copyTo(target);
    } catch (IOException e) {
      if (!target.isDown()) {
        throw new UncheckedIOException(e);
      }
      finished = false;
      events.accept(Event.CRASH_IN_BACKUP);
    }
    target.losePower();
    try {
      if (finished || !target.list().isEmpty()) {
        check(open(target), content, true);
        events.accept(Event.BACKUP_RESTORED);
      }
    } catch (WarrenException refusal) {
      if (finished) {
        throw refusal;
      }
    }
  }
}
