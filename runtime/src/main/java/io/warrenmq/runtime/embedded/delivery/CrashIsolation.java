package io.warrenmq.runtime.embedded.delivery;

import io.warrenmq.runtime.embedded.loop.Loop;
import io.warrenmq.runtime.embedded.loop.TimerQueue;
import io.warrenmq.runtime.embedded.queue.EntryTable;
import io.warrenmq.runtime.embedded.records.EntryState;
import io.warrenmq.runtime.embedded.storage.RecordWriter;
import io.warrenmq.runtime.support.Micros;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds the message that crashes the process. Every message in flight at a crash is a suspect, but
 * spends no attempt. Each suspect is then run in isolation, with no other local handler running,
 * and only a crash in isolation spends an attempt. Isolation holds up every queue, so its time has
 * a budget, which grows with the number of crashes that the suspect was in flight for.
 */
public final class CrashIsolation {
  private static final long FIRST_BUDGET = 2 * Micros.SECOND;
  private static final int BUDGET_GROWTH_BITS = 2;

  /** After this many crashes, an isolated run has no time budget but its lease. */
  static final int MAX_CRASHES = 5;

  private final Loop loop;
  private final EntryTable entries;
  private final RecordWriter writer;
  private final TimerQueue.Timer timeUp;
  private final Set<QueueDeliveries> local = new LinkedHashSet<>();

  /** During isolation, the only queue that may deliver to local consumers. */
  private @Nullable QueueDeliveries exclusiveQueue;

  private @Nullable EmbeddedDelivery isolated;
  private boolean isolateNext;
  private boolean waitsForOthers;
  private long isolationStartMicros;
  private long totalIsolationMicros;

  public CrashIsolation(Loop loop, EntryTable entries, RecordWriter writer) {
    this.loop = loop;
    this.entries = entries;
    this.writer = writer;
    timeUp = loop.realTimers.create(this::timeUp);
  }

  void setHasLocals(QueueDeliveries deliveries, boolean hasLocals) {
    if (hasLocals) {
      local.add(deliveries);
    } else {
      local.remove(deliveries);
    }
  }

  /** The queues with consumers in this process, which alone can crash it. */
  public Set<QueueDeliveries> local() {
    return local;
  }

  /** Returns whether the queue may deliver this entry now, and starts or ends isolation for it. */
  boolean tryAdmit(QueueDeliveries deliveries, int slot) {
    if ((exclusiveQueue == null && entries.crashes(slot) == 0)
        || !deliveries.consumers.hasLocals()) {
      return true;
    }
    if (isolated != null || (exclusiveQueue != null && exclusiveQueue != deliveries)) {
      return false;
    }
    long now = loop.time.real();
    long left =
        budget(slot)
            - totalIsolationMicros
            - (exclusiveQueue == null ? 0 : now - isolationStartMicros);
    if (left <= 0 && entries.crashes(slot) < MAX_CRASHES) {
      endIsolation();
      return true;
    }
    // Isolating a message that no consumer has room for would hold up every queue for nothing.
    if (!deliveries.hasConsumerFor(slot)) {
      return false;
    }
    if (exclusiveQueue == null) {
      exclusiveQueue = deliveries;
      isolationStartMicros = now;
      local.stream().filter(other -> other != deliveries).forEach(QueueDeliveries::withdrawAll);
    }
    timeUp.cancel();
    timeUp.fireBy(now + (left > 0 ? left : FIRST_BUDGET));
    waitsForOthers = left > 0 && local.stream().anyMatch(other -> !other.open().isEmpty());
    isolateNext = !waitsForOthers;
    return isolateNext;
  }

  private long budget(int slot) {
    int crashes = entries.crashes(slot);
    return crashes == 0 ? 0 : FIRST_BUDGET << (BUDGET_GROWTH_BITS * (crashes - 1));
  }

  void onReserved(EmbeddedDelivery delivery) {
    if (isolateNext) {
      isolateNext = false;
      isolated = delivery;
      entries.set(delivery.slot, EntryState.ISOLATED, true);
      writer.update(delivery.slot);
    }
  }

  /** Called once the queue has reserved all that it can for now. */
  void onPrefetchDone(QueueDeliveries deliveries) {
    if (exclusiveQueue == deliveries) {
      if (isolated == null && !waitsForOthers) {
        endIsolation();
      }
      waitsForOthers = false;
    }
  }

  void onDeliveryEnded(EmbeddedDelivery delivery) {
    if (delivery == isolated) {
      isolated = null;
    }
    if (exclusiveQueue != null && isolated == null) {
      exclusiveQueue.queue.wake();
    }
  }

  private void timeUp() {
    EmbeddedDelivery delivery = isolated;
    if (delivery != null) {
      if (entries.crashes(delivery.slot) == MAX_CRASHES && delivery.isClaimed()) {
        return;
      }
      entries.set(delivery.slot, EntryState.ISOLATED, false);
      writer.update(delivery.slot);
      isolated = null;
    }
    endIsolation();
  }

  private void endIsolation() {
    isolateNext = false;
    if (exclusiveQueue != null) {
      exclusiveQueue = null;
      totalIsolationMicros += loop.time.real() - isolationStartMicros;
      timeUp.cancel();
      local.forEach(deliveries -> deliveries.queue.wake());
    }
  }
}
