package io.warrenmq.runtime.listener.resp;

import io.warrenmq.runtime.embedded.ListenerApi;
import io.warrenmq.runtime.embedded.delivery.RemoteDelivery;
import io.warrenmq.runtime.embedded.delivery.RemoteReceiver;
import io.warrenmq.runtime.embedded.delivery.RemoteSubscription;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The blocked {@code DEQUEUE}s. Each is a consumer with credit for one message, so the broker
 * serves them round-robin. One that waits on a missing queue subscribes when that queue is created.
 * Any thread may call it.
 */
final class Waiters {
  private final ListenerApi api;
  private final Map<String, Set<Waiter>> byQueue = new HashMap<>();

  Waiters(ListenerApi api) {
    this.api = api;
    api.watchNewQueues(queue -> waitingFor(queue).forEach(Waiter::join));
  }

  synchronized boolean anyWaitFor(String queue) {
    return byQueue.containsKey(queue);
  }

  private synchronized List<Waiter> waitingFor(String queue) {
    return List.copyOf(byQueue.getOrDefault(queue, Set.of()));
  }

  synchronized Waiter add(String queue) {
    Waiter waiter = new Waiter(queue);
    byQueue.computeIfAbsent(queue, name -> new LinkedHashSet<>()).add(waiter);
    waiter.join();
    return waiter;
  }

  private synchronized void remove(Waiter waiter) {
    Set<Waiter> others = byQueue.get(waiter.queue);
    if (others != null && others.remove(waiter) && others.isEmpty()) {
      byQueue.remove(waiter.queue);
    }
  }

  /** One wait for one delivery. */
  final class Waiter implements RemoteReceiver {
    /** The delivery, still to be claimed, or none if the wait was given up. */
    final CompletableFuture<List<RemoteDelivery>> result = new CompletableFuture<>();

    private final String queue;
    private final AtomicReference<@Nullable RemoteSubscription> current = new AtomicReference<>();
    private volatile boolean left;

    private Waiter(String queue) {
      this.queue = queue;
    }

    private void join() {
      var unused =
          api.consume(queue, 1, 0, false, this)
              .whenComplete(
                  (subscription, failure) -> {
                    if (failure == null) {
                      joined(subscription);
                    } else if (!ReplyQueue.isUnknownQueue(failure)) {
                      result.completeExceptionally(failure);
                    }
                  });
    }

    private void joined(RemoteSubscription subscription) {
      cancel(current.getAndSet(subscription));
      if (left) {
        subscription.cancel();
      } else if (!result.isDone()) {
        subscription.request(1);
      }
    }

    @Override
    public void accept(RemoteDelivery delivery) {
      result.complete(List.of(delivery));
    }

    /** Keeps waiting, in case the queue is created again. */
    @Override
    public void queueDeleted() {}

    void giveUp() {
      result.complete(List.of());
    }

    /** Cancels the subscription, which requeues an unclaimed delivery. */
    void leave() {
      left = true;
      remove(this);
      cancel(current.get());
    }
  }

  private static void cancel(@Nullable RemoteSubscription subscription) {
    if (subscription != null) {
      subscription.cancel();
    }
  }
}
