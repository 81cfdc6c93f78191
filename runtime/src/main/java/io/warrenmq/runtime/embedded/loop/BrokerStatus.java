package io.warrenmq.runtime.embedded.loop;

import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The broker's health. The broker's thread writes it, and any thread may read it. */
public final class BrokerStatus {
  private final AtomicLong damage = new AtomicLong();
  private final AtomicLong unheard = new AtomicLong();
  private final Map<String, Integer> stuck = new ConcurrentHashMap<>();
  private final AtomicLong exchangesDeleted = new AtomicLong();
  private volatile @Nullable String failure;
  private volatile boolean full;

  /** Why the store has stopped, if it has. Only a restart helps. */
  public Optional<String> failure() {
    return Optional.ofNullable(failure);
  }

  /** Whether sends are meeting the limit of the index or of the disk. */
  public boolean isFull() {
    return full;
  }

  /** How often disk damage has been reported since the start. */
  public long damageReports() {
    return damage.get();
  }

  /** Broadcasts since the start that reached no queue. */
  public long unheardBroadcasts() {
    return unheard.get();
  }

  /** The queues with a handler that still runs although its lease has lapsed. */
  public Set<String> stuckQueues() {
    return Set.copyOf(stuck.keySet());
  }

  public void failed(String reason) {
    failure = reason;
  }

  public void setFull(boolean isFull) {
    full = isFull;
  }

  public long exchangesDeleted() {
    return exchangesDeleted.get();
  }

  public void exchangeDeleted() {
    exchangesDeleted.incrementAndGet();
  }

  public void damageFound() {
    damage.incrementAndGet();
  }

  public void countUnheardBroadcast() {
    unheard.incrementAndGet();
  }

  public void countStuck(String queue, int change) {
    stuck.merge(queue, change, (old, more) -> old + more == 0 ? null : old + more);
  }
}
