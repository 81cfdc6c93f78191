package io.warrenmq.runtime.listener.resp;

import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.backend.model.Outcome;
import io.warrenmq.runtime.embedded.delivery.RemoteDelivery;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * The deliveries that clients have taken and not yet acked or nacked. They belong to no connection:
 * any connection may settle one, and a disconnect requeues none. Any thread may call it.
 */
final class UnsettledDeliveries {
  private record Key(String queue, MessageId id) {}

  /** Oldest first. Copies of a broadcast share an id, and may meet in one dead-letter queue. */
  private final Map<Key, List<RemoteDelivery>> held = new ConcurrentHashMap<>();

  /** Starts the lease. False if the broker has revoked the delivery. */
  boolean claim(RemoteDelivery delivery) {
    Key key = new Key(delivery.queue(), delivery.id());
    // Added before the claim, or an immediate lapse would find nothing to remove and leak it.
    held.merge(
        key,
        List.of(delivery),
        (older, newer) -> Stream.concat(older.stream(), newer.stream()).toList());
    boolean claimed =
        delivery.claim(
            () -> {
              forget(key, delivery);
              delivery.settle(Outcome.RELEASE);
            });
    if (!claimed) {
      forget(key, delivery);
    }
    return claimed;
  }

  boolean settle(String queue, MessageId id, Outcome outcome) {
    Key key = new Key(queue, id);
    for (RemoteDelivery copy : held.getOrDefault(key, List.of())) {
      forget(key, copy);
      if (copy.settle(outcome)) {
        return true;
      }
    }
    return false;
  }

  boolean setLease(String queue, MessageId id, Duration lease) {
    boolean any = false;
    for (RemoteDelivery copy : held.getOrDefault(new Key(queue, id), List.of())) {
      any |= copy.setLease(lease);
    }
    return any;
  }

  boolean isEmpty() {
    return held.isEmpty();
  }

  private void forget(Key key, RemoteDelivery delivery) {
    held.computeIfPresent(
        key,
        (unused, copies) ->
            copies.size() == 1 && copies.contains(delivery)
                ? null
                : copies.stream().filter(copy -> !copy.equals(delivery)).toList());
  }
}
