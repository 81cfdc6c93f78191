package io.warrenmq.runtime.embedded;

import io.warrenmq.runtime.backend.policy.QueuePolicy;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * The embedded broker's settings.
 *
 * @param policies the policy of each queue, by name. The broker's thread calls it, once a queue.
 * @param minFreeDiskBytes free space to leave on the disk, beyond the broker's own reserve
 * @param salvage whether to start on a damaged store, and report what was lost
 * @param namedQueues the queues that the settings name. Their policy wins over a client's options
 */
public record BrokerSettings(
    Function<String, QueuePolicy> policies,
    int maxMessageBytes,
    long maxUnconfirmedBytes,
    long maxIndexBytes,
    long minFreeDiskBytes,
    boolean salvage,
    Predicate<String> namedQueues) {
  public static BrokerSettings defaults() {
    long heap = Runtime.getRuntime().maxMemory();
    return new BrokerSettings(
        name -> QueuePolicy.DEFAULT,

        // A larger message could be stored, but the heap could not hold it for a delivery.
        (int) Math.min(16 << 20, heap / 8),
        Math.min(64 << 20, heap / 8),
        heap / 2,
        0,
        false,
        name -> false);
  }
}
