package io.warrenmq.runtime.embedded.delivery;

import io.warrenmq.InvalidValueException;
import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.embedded.loop.Callbacks;
import io.warrenmq.runtime.embedded.loop.GroupCommit;
import io.warrenmq.runtime.embedded.loop.Loop;
import io.warrenmq.runtime.embedded.loop.TimerQueue;
import io.warrenmq.runtime.embedded.records.QueueOptions;
import io.warrenmq.runtime.support.Micros;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscriber;

/** The consumers of one queue. Deletes an auto-delete or expiring queue once it is unused. */
public final class QueueConsumers {
  /** One consumer. A local one runs in this process. */
  private record Member(boolean local, boolean exclusive, Runnable onDeleted) {}

  private final QueueDeliveries deliveries;
  private final Loop loop;
  private final CrashIsolation isolation;
  private final QueueLimits queueLimits;
  private final GroupCommit commits;
  private final Runnable deleteQueue;
  private final Map<DeliveryBuffer.Subscriber, Member> members = new LinkedHashMap<>(0);
  private final TimerQueue.Timer unused;
  private int locals;

  /** In a queue with a single active consumer, that consumer. */
  private DeliveryBuffer.@Nullable Subscriber active;

  QueueConsumers(
      QueueDeliveries deliveries,
      CrashIsolation isolation,
      QueueLimits queueLimits,
      GroupCommit commits,
      Runnable deleteQueue) {
    this.deliveries = deliveries;
    loop = deliveries.loop;
    this.isolation = isolation;
    this.queueLimits = queueLimits;
    this.commits = commits;
    this.deleteQueue = deleteQueue;
    unused = loop.steadyTimers.create(deleteQueue);
  }

  public int size() {
    return members.size();
  }

  public boolean hasLocals() {
    return locals > 0;
  }

  public DeliveryBuffer.Subscriber joinLocal(int prefetch, Consumer<Delivery> receiver) {
    locals++;
    return join(prefetch, 0, receiver::accept, new Member(true, false, () -> {}));
  }

  public DeliveryBuffer.Subscriber joinRemote(
      int prefetch, int priority, boolean exclusive, RemoteReceiver receiver) {
    if (!members.isEmpty() && (exclusive || members.values().iterator().next().exclusive())) {
      throw new InvalidValueException(
          "The "
              + deliveries.queue.address()
              + " cannot have an exclusive consumer beside another");
    }
    return join(
        prefetch, priority, receiver::accept, new Member(false, exclusive, receiver::queueDeleted));
  }

  private DeliveryBuffer.Subscriber join(
      int prefetch, int priority, Consumer<EmbeddedDelivery> receiver, Member member) {
    DeliveryBuffer.Subscriber subscriber =
        deliveries.buffer
        .new Subscriber(
            prefetch,
            priority,
            !member.local(),
            receiver,
            (gone, recall) -> loop.post(() -> leave(gone, recall)));
    members.put(subscriber, member);
    changed();
    return subscriber;
  }

  private void leave(DeliveryBuffer.Subscriber subscriber, boolean recallClaimed) {
    Member member = members.remove(subscriber);
    if (members.isEmpty()) {
      deliveries.withdrawBuffered();
    }
    deliveries.recall(
        delivery ->
            deliveries.buffer.isWith(delivery, subscriber)
                && (recallClaimed || delivery.isReserved()));
    if (member == null) {
      return;
    }
    locals -= member.local() ? 1 : 0;
    changed();
    queueLimits.trimAfterReturn(deliveries.queue);
    QueueOptions options = deliveries.queue.options();
    if (members.isEmpty() && options != null && options.lifetime().autoDelete()) {
      deleteQueue.run();
    }
  }

  private void changed() {
    isolation.setHasLocals(deliveries, hasLocals());
    if (!deliveries.queue.effectivePolicy().singleConsumer()) {
      active = null;
    } else if (!members.containsKey(active)) {
      active = oldestOfHighestPriority();
    }
    deliveries.buffer.serveOnly(active);
    deliveries.queue.wake();
    noteUse();
  }

  private DeliveryBuffer.@Nullable Subscriber oldestOfHighestPriority() {
    return members.keySet().stream()
        .reduce((older, newer) -> newer.priority > older.priority ? newer : older)
        .orElse(null);
  }

  /** Restarts the timer that deletes an unused queue. */
  public void noteUse() {
    unused.cancel();
    QueueOptions options = deliveries.queue.options();
    Duration expires = options == null ? null : options.lifetime().expires();
    if (expires != null && members.isEmpty() && !deliveries.queue.isDeleted()) {
      unused.fireIn(Micros.of(expires));
    }
  }

  void queueDeleted() {
    unused.cancel();
    members.values().forEach(member -> commits.add(() -> Callbacks.run(member.onDeleted())));
  }
}
