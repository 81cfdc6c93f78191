package io.warrenmq.runtime.listener.resp;

import io.warrenmq.runtime.backend.MessageId;
import io.warrenmq.runtime.backend.Outcome;
import io.warrenmq.runtime.broker.Gateway.RemoteDelivery;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The deliveries that clients have taken and not yet settled. They belong to no connection, since
 * any may settle one and a disconnect gives none back. Any thread may call it.
 */
final class Deliveries {
  /** What a delivery takes in memory beyond its body, here and in the broker. */
  private static final int OVERHEAD_BYTES = 400;

  private record Key(String queue, MessageId id) {}

  private record Held(RemoteDelivery delivery, long bytes) {}

  private final Map<Key, Held> held = new ConcurrentHashMap<>();
  private final AtomicLong bytes = new AtomicLong();
  private final long maxBytes;

  Deliveries(long maxBytes) {
    this.maxBytes = maxBytes;
  }

  /** Refuses while clients hold too much, as one that never acks would fill the heap. */
  void checkRoom() {
    if (bytes.get() >= maxBytes) {
      throw new Refusal(
          "RESP clients hold the most unacked messages that they may, %d bytes; ACK or NACK some"
              .formatted(maxBytes));
    }
  }

  /** Starts the lease. False if the message was taken back. */
  boolean claim(RemoteDelivery delivery, int bodyBytes) {
    Key key = new Key(delivery.queue(), delivery.id());
    Held entry = new Held(delivery, (long) bodyBytes + OVERHEAD_BYTES);
    Runnable onLapse =
        () -> {
          forget(key, entry);
          delivery.settle(Outcome.RELEASE);
        };
    // Inside compute, so that a lapse cannot come between the claim and the entry.
    Held now =
        held.compute(
            key,
            (unused, before) -> {
              if (!delivery.claim(onLapse)) {
                return before;
              }
              bytes.addAndGet(entry.bytes - (before == null ? 0 : before.bytes));
              return entry;
            });
    return entry.equals(now);
  }

  boolean settle(String queue, MessageId id, Outcome outcome) {
    Held entry = held.remove(new Key(queue, id));
    if (entry == null) {
      return false;
    }
    bytes.addAndGet(-entry.bytes);
    return entry.delivery.settle(outcome);
  }

  boolean setLease(String queue, MessageId id, Duration lease) {
    Held entry = held.get(new Key(queue, id));
    return entry != null && entry.delivery.setLease(lease);
  }

  private void forget(Key key, Held entry) {
    if (held.remove(key, entry)) {
      bytes.addAndGet(-entry.bytes);
    }
  }
}
