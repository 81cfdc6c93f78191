package io.warrenmq.runtime.embedded.delivery;

import io.warrenmq.BrokerFullException;
import io.warrenmq.runtime.embedded.index.SlotList;
import io.warrenmq.runtime.embedded.index.SortedSlots;
import io.warrenmq.runtime.embedded.loop.BrokerCalls;
import io.warrenmq.runtime.embedded.loop.GroupCommit;
import io.warrenmq.runtime.embedded.loop.Loop;
import io.warrenmq.runtime.embedded.queue.EntryTable;
import io.warrenmq.runtime.embedded.queue.QueueState;
import io.warrenmq.runtime.embedded.queue.Reservation;
import io.warrenmq.runtime.embedded.records.Body;
import io.warrenmq.runtime.embedded.storage.BodyLoader;
import io.warrenmq.runtime.embedded.storage.Compactor;
import io.warrenmq.runtime.embedded.storage.RecordWriter;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Decides which ready entries become deliveries, for consumers or for a poll, and loads them. */
public final class Prefetcher {
  /** The most deliveries of one queue that no consumer has yet. */
  private static final int READ_AHEAD = 512;

  private final Loop loop;
  private final EntryTable entries;
  private final BodyMemory memory;
  private final CrashIsolation isolation;
  private final RecordWriter writer;
  private final BodyLoader loader;
  private final Compactor compactor;
  private final GroupCommit commits;
  private final Set<QueueDeliveries> staging = new LinkedHashSet<>();
  private boolean stopped;

  public Prefetcher(
      Loop loop,
      EntryTable entries,
      BodyMemory memory,
      CrashIsolation isolation,
      RecordWriter writer,
      BodyLoader loader,
      Compactor compactor,
      GroupCommit commits) {
    this.loop = loop;
    this.entries = entries;
    this.memory = memory;
    this.isolation = isolation;
    this.writer = writer;
    this.loader = loader;
    this.compactor = compactor;
    this.commits = commits;
  }

  /** Reserves ready entries for the consumers as far as the limits allow, and returns how many. */
  public int fill(QueueState queue) {
    QueueDeliveries deliveries = QueueDeliveries.of(queue);
    SlotList reserved = new SlotList();
    if (deliveries.consumers.size() > 0 && isOpen(queue) && !compactor.holdsUp(queue)) {
      // Topping up in large steps keeps reads and records in batches.
      int mostAhead = deliveries.ahead() <= READ_AHEAD / 2 ? READ_AHEAD : READ_AHEAD / 2;
      while (!queue.ready.isEmpty() && isolation.tryAdmit(deliveries, queue.ready.first())) {
        int slot = queue.ready.first();
        if (hasRoom(deliveries, slot, mostAhead)) {
          deliveries.stage(reserve(deliveries, slot));
          reserved.add(slot);
        } else if (!deliveries.evictLowerRanked(slot)) {
          break;
        }
      }
    }
    // Also for a deleted queue, which may still hold up others in either of these.
    isolation.onPrefetchDone(deliveries);
    memory.onPrefetchDone(queue);
    if (reserved.size() > 0) {
      deliveries.leases.started();
      staging.add(deliveries);
      loader.load(reserved.toArray(), this::loaded, () -> {});
    }
    return reserved.size();
  }

  private boolean isOpen(QueueState queue) {
    return !queue.paused && !queue.isDeleted() && !stopped;
  }

  /**
   * Each check that returns false also arranges a wake-up of the queue. A later check would race
   * with the consumers that empty the buffer. Publishing staged deliveries wakes the queue too.
   */
  private boolean hasRoom(QueueDeliveries deliveries, int slot, int mostAhead) {
    if (deliveries.ahead() < mostAhead) {
      return deliveries.isWithinRate()
          && hasMemory(deliveries, EmbeddedDelivery.bytesOf(entries, slot));
    }
    if (!deliveries.hasStaged()) {
      deliveries.buffer.refillAt(READ_AHEAD / 2);
    }
    return false;
  }

  private boolean hasMemory(QueueDeliveries deliveries, int size) {
    long held = deliveries.bytes();
    boolean consumerHasNone = deliveries.open().size() < deliveries.consumers.size();
    if (memory.allowsReadAhead(held, size) || (consumerHasNone && memory.isSmall(size))) {
      return true;
    }
    if (deliveries.queue.holdsUpSender && deliveries.open().isEmpty()) {
      deliveries.queue.holdsUpSender = false;
      return true;
    }
    if (!memory.allows(deliveries.queue, held, size, consumerHasNone)) {
      return false;
    }
    boolean wanted = deliveries.buffer.room() > deliveries.ahead();
    if (!wanted && !deliveries.hasStaged()) {
      deliveries.buffer.refillOnRoom();
    }
    return wanted;
  }

  private EmbeddedDelivery reserve(QueueDeliveries deliveries, int slot) {
    EmbeddedDelivery delivery = deliveries.add(slot);
    writer.take(slot);
    isolation.onReserved(delivery);
    if (delivery.position >= commits.synced()) {
      commits.requestSync();
    }
    return delivery;
  }

  private boolean loaded(int slot, Body body) {
    Reservation reservation = entries.reservation(slot);
    if (reservation != null) {
      reservation.load(body);
    }
    return true;
  }

  /** Hands the consumers the staged deliveries that are loaded and synced. */
  public void publish() {
    if (!staging.isEmpty()) {
      staging.removeIf(deliveries -> deliveries.publish(commits.synced()));
    }
  }

  /** No delivery is made from now on. */
  public void stop() {
    stopped = true;
  }

  /** Takes the messages that are ready now, for a caller that has no subscription. */
  public void poll(QueueState queue, int most, BrokerCalls.Answer<Polled> answer) {
    QueueDeliveries deliveries = QueueDeliveries.of(queue);
    deliveries.consumers.noteUse();
    if (!queue.catchUp(BodyLoader.BATCH_ENTRIES)) {
      loop.later(() -> poll(queue, most, answer));
      return;
    }
    if (!hasMemoryToPoll(deliveries)) {
      answer.refuse(
          new BrokerFullException(
              "Unacked messages take all the memory that they may, so the "
                  + queue.address()
                  + " gives no more until some are settled"));
      return;
    }
    List<EmbeddedDelivery> reserved =
        reserveForPoll(deliveries, Math.min(most, BodyLoader.BATCH_ENTRIES));
    loader.load(
        reserved.stream().mapToInt(delivery -> delivery.slot).toArray(),
        this::loaded,
        () -> {
          List<RemoteDelivery> loaded = new ArrayList<>();
          boolean synced = true;
          for (EmbeddedDelivery delivery : reserved) {
            if (delivery.isReserved() && delivery.isLoaded()) {
              loaded.add(delivery);
              synced &= delivery.position < commits.synced();
            }
          }
          Polled polled = new Polled(loaded, queue.ready.size() + queue.blocked.size());
          if (loaded.isEmpty() && !reserved.isEmpty()) {
            loop.later(() -> poll(queue, most, answer));
          } else if (synced) {
            answer.giveOnceWritten(polled);
          } else {
            answer.give(polled);
          }
        });
  }

  private boolean hasMemoryToPoll(QueueDeliveries deliveries) {
    SortedSlots ready = deliveries.queue.ready;
    return ready.isEmpty()
        || memory.allowsPoll(deliveries.bytes(), EmbeddedDelivery.bytesOf(entries, ready.first()));
  }

  private List<EmbeddedDelivery> reserveForPoll(QueueDeliveries deliveries, int most) {
    QueueState queue = deliveries.queue;
    deliveries.withdrawFirst(most);
    List<EmbeddedDelivery> polled = new ArrayList<>();
    long bytes = 0;
    while (isOpen(queue)
        && !queue.ready.isEmpty()
        && polled.size() < most
        && bytes < BodyLoader.BATCH_BYTES
        && (polled.isEmpty() || hasMemoryToPoll(deliveries))
        && deliveries.isWithinRate()) {
      EmbeddedDelivery delivery = reserve(deliveries, queue.ready.first());
      polled.add(delivery);
      bytes += delivery.bytes;
    }
    deliveries.leases.started();
    return polled;
  }
}
