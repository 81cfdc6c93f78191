package io.warrenmq.runtime.backend.metrics;

import io.warrenmq.QueueStats;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What health checks and metrics read of a back end. Any thread may call it. */
public interface Monitor {
  /** Answers at once, whatever state the back end is in. */
  Condition condition();

  CompletableFuture<Reading> read();

  /**
   * The back end's health.
   *
   * @param failure why it has stopped for good
   * @param outage why it cannot send or receive just now
   * @param full whether sends are meeting the limit of the index or of the disk
   * @param stuckQueues those with a handler that still runs although its lease has lapsed
   */
  record Condition(
      @Nullable String failure,
      @Nullable String outage,
      boolean full,
      long damageReports,
      Set<String> stuckQueues) {}

  /**
   * The figures at one moment.
   *
   * @param queues only the durable ones, since temporary names would be without number
   * @param store null unless the messages are on this instance's disk
   */
  record Reading(List<QueueReading> queues, @Nullable StoreReading store) {}

  /** A negative figure in the stats is one that the back end cannot give. */
  record QueueReading(QueueStats stats, Totals totals) {}

  /** The used bytes include the room that the journal has taken in advance. */
  record StoreReading(long usedBytes, long freeBytes, Timing syncs, long unheardBroadcasts) {}
}
