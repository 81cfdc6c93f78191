package io.warrenmq.runtime.embedded;

import io.warrenmq.InvalidValueException;
import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.embedded.records.QueueOptions;
import io.warrenmq.runtime.support.Micros;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The consumers of one queue, and the end of a queue that lives only as long as it is used. */
final class QueueConsumers {
  /** One consumer. A local one runs in this process, and so could bring it down. */
  private record Member(boolean local, boolean exclusive, Runnable onDeleted) {}

  private final Engine engine;
  private final Prefetcher feed;
  private final Map<DeliveryBuffer.Taker, Member> members = new LinkedHashMap<>(0);
  private final Alarms.Alarm unused;
  private int locals;

  /** The one consumer that is served, in a queue that serves only one. */
  private DeliveryBuffer.@Nullable Taker active;

  QueueConsumers(Engine engine, Prefetcher feed) {
    this.engine = engine;
    this.feed = feed;
    unused = engine.steadyAlarms.create(() -> engine.catalog.delete(feed.queue, () -> {}));
  }

  int size() {
    return members.size();
  }

  boolean hasLocals() {
    return locals > 0;
  }

  DeliveryBuffer.Taker joinLocal(int prefetch, Consumer<Delivery> receiver) {
    locals++;
    return join(prefetch, 0, receiver::accept, new Member(true, false, () -> {}));
  }

  DeliveryBuffer.Taker joinRemote(
      int prefetch, int priority, boolean exclusive, ListenerApi.Receiver receiver) {
    if (!members.isEmpty() && (exclusive || members.values().iterator().next().exclusive())) {
      throw new InvalidValueException(
          "The " + feed.queue.address() + " cannot have an exclusive consumer beside another");
    }
    return join(
        prefetch, priority, receiver::accept, new Member(false, exclusive, receiver::queueDeleted));
  }

  private DeliveryBuffer.Taker join(
      int prefetch, int priority, Consumer<EmbeddedDelivery> receiver, Member member) {
    DeliveryBuffer.Taker taker =
        feed.handoff
        .new Taker(
            prefetch,
            priority,
            !member.local(),
            receiver,
            (gone, recall) -> feed.post(() -> leave(gone, recall)));
    members.put(taker, member);
    changed();
    return taker;
  }

  private void leave(DeliveryBuffer.Taker taker, boolean recallClaimed) {
    Member member = members.remove(taker);
    if (members.isEmpty()) {
      feed.withdrawBuffered();
    }
    feed.recall(
        offer -> feed.handoff.isWith(offer, taker) && (recallClaimed || offer.isReserved()));
    if (member == null) {
      return;
    }
    locals -= member.local() ? 1 : 0;
    changed();
    engine.intake.capacity.trimAfterReturn(feed.queue);
    QueueOptions options = feed.queue.options();
    if (members.isEmpty() && options != null && options.lifetime().autoDelete()) {
      engine.catalog.delete(feed.queue, () -> {});
    }
  }

  private void changed() {
    engine.feeds.setHasLocals(feed, hasLocals());
    if (!feed.queue.rules().singleConsumer()) {
      active = null;
    } else if (!members.containsKey(active)) {
      active = oldestOfHighestPriority();
    }
    feed.handoff.serveOnly(active);
    feed.queue.wake();
    noteUse();
  }

  private DeliveryBuffer.@Nullable Taker oldestOfHighestPriority() {
    return members.keySet().stream()
        .reduce((older, newer) -> newer.priority > older.priority ? newer : older)
        .orElse(null);
  }

  /** Starts the wait for an unused queue's end anew. */
  void noteUse() {
    unused.cancel();
    QueueOptions options = feed.queue.options();
    Duration expires = options == null ? null : options.lifetime().expires();
    if (expires != null && members.isEmpty() && !feed.queue.isDeleted()) {
      unused.ringIn(Micros.of(expires));
    }
  }

  void queueDeleted() {
    unused.cancel();
    members.values().forEach(member -> engine.commits.add(() -> Callbacks.run(member.onDeleted())));
  }
}
