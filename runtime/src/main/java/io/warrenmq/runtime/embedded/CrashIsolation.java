package io.warrenmq.runtime.embedded;

import io.warrenmq.runtime.backend.model.DeathReason;
import io.warrenmq.runtime.embedded.records.EntryState;
import io.warrenmq.runtime.support.Micros;
import org.jspecify.annotations.Nullable;

/**
 * Finds the message that kills the process. Whatever was taken at a crash is a suspect, and spends
 * no attempt. A suspect is then run with nothing else beside it, and only a crash in such a trial
 * spends one. Trials hold up every queue, so their time is bounded; it grows with each crash that a
 * suspect was present at.
 */
final class CrashIsolation {
  private static final long FIRST_BUDGET = 2 * Micros.SECOND;
  private static final int BUDGET_GROWTH_BITS = 2;

  /** With this many crashes, a trial that has begun lasts as long as its lease. */
  private static final int MOST_CRASHES = 5;

  private final Engine engine;
  private final EntryTable entries;
  private final Alarms.Alarm timeUp;

  /** The one feed that may offer anything, while there are trials. */
  private @Nullable Prefetcher court;

  private @Nullable EmbeddedDelivery onTrial;
  private boolean aboutToTry;
  private boolean waitsForOthers;
  private long since;
  private long spent;

  CrashIsolation(Engine engine) {
    this.engine = engine;
    entries = engine.entries;
    timeUp = engine.realAlarms.create(this::timeUp);
  }

  /** At the start, for each entry before it has a place. */
  void noteCrash(int slot) {
    if (entries.has(slot, EntryState.TAKEN)) {
      if (entries.has(slot, EntryState.ON_TRIAL)) {
        engine.settlements.spendAttempt(slot, null, DeathReason.CRASHED);
      }
      entries.set(slot, EntryState.TAKEN | EntryState.ON_TRIAL, false);
      entries.set(slot, EntryState.HOLDS_GROUP, true);
      entries.setCrashes(slot, Math.min(MOST_CRASHES, entries.crashes(slot) + 1));
      engine.ledger.update(slot);
    }
  }

  /** Whether the feed may offer this entry now. */
  boolean admits(Prefetcher feed, int slot) {
    if ((court == null && entries.crashes(slot) == 0) || !feed.audience.hasLocals()) {
      return true;
    }
    if (onTrial != null || (court != null && court != feed)) {
      return false;
    }
    long now = engine.time.real();
    long left = budget(slot) - spent - (court == null ? 0 : now - since);
    if (left <= 0 && entries.crashes(slot) < MOST_CRASHES) {
      adjourn();
      return true;
    }
    // A trial that no handler can run would hold up every queue, and a crash would cost an attempt.
    if (!feed.hasTakerFor(slot)) {
      return false;
    }
    if (court == null) {
      court = feed;
      since = now;
      engine.feeds.local().stream().filter(other -> other != feed).forEach(Prefetcher::withdrawAll);
    }
    timeUp.cancel();
    timeUp.ringBy(now + (left > 0 ? left : FIRST_BUDGET));
    waitsForOthers =
        left > 0 && engine.feeds.local().stream().anyMatch(other -> !other.offers().isEmpty());
    aboutToTry = !waitsForOthers;
    return aboutToTry;
  }

  private long budget(int slot) {
    int crashes = entries.crashes(slot);
    return crashes == 0 ? 0 : FIRST_BUDGET << (BUDGET_GROWTH_BITS * (crashes - 1));
  }

  void reserved(EmbeddedDelivery offer) {
    if (aboutToTry) {
      aboutToTry = false;
      onTrial = offer;
      entries.set(offer.slot, EntryState.ON_TRIAL, true);
      engine.ledger.update(offer.slot);
    }
  }

  /** The feed has offered all that it can for now. */
  void filled(Prefetcher feed) {
    if (court == feed && onTrial == null && !waitsForOthers) {
      adjourn();
    }
    if (court == feed) {
      waitsForOthers = false;
    }
  }

  void ended(EmbeddedDelivery offer) {
    if (offer == onTrial) {
      onTrial = null;
    }
    if (court != null && onTrial == null) {
      court.queue.wake();
    }
  }

  private void timeUp() {
    EmbeddedDelivery offer = onTrial;
    if (offer != null) {
      if (entries.crashes(offer.slot) == MOST_CRASHES && offer.isClaimed()) {
        return;
      }
      entries.set(offer.slot, EntryState.ON_TRIAL, false);
      engine.ledger.update(offer.slot);
      onTrial = null;
    }
    adjourn();
  }

  private void adjourn() {
    aboutToTry = false;
    if (court != null) {
      court = null;
      spent += engine.time.real() - since;
      timeUp.cancel();
      engine.feeds.local().forEach(feed -> feed.queue.wake());
    }
  }
}
