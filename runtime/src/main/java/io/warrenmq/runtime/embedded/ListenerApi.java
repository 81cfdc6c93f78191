package io.warrenmq.runtime.embedded;

import io.warrenmq.InvalidValueException;
import io.warrenmq.QueueStats;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.WhenFull;
import io.warrenmq.runtime.backend.metrics.Totals;
import io.warrenmq.runtime.backend.model.ExchangeType;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.embedded.delivery.Polled;
import io.warrenmq.runtime.embedded.delivery.QueueDeliveries;
import io.warrenmq.runtime.embedded.delivery.RemoteReceiver;
import io.warrenmq.runtime.embedded.delivery.RemoteSubscription;
import io.warrenmq.runtime.embedded.loop.BrokerCalls;
import io.warrenmq.runtime.embedded.loop.BrokerStatus;
import io.warrenmq.runtime.embedded.queue.QueueState;
import io.warrenmq.runtime.embedded.records.ExchangeOptions;
import io.warrenmq.runtime.embedded.records.QueueOptions;
import io.warrenmq.runtime.embedded.records.StoredBinding;
import io.warrenmq.runtime.embedded.send.RemotePublisher;
import io.warrenmq.runtime.embedded.storage.DiskBudget;
import io.warrenmq.runtime.embedded.topology.Exchange;
import io.warrenmq.runtime.embedded.topology.QueueRegistry;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What the listeners need of the embedded broker beyond {@code Backend}, whose rules hold here too:
 * calls from one thread take effect in order, and answers come on the broker's thread once the
 * state that they read is synced. A refusal is an {@code UnknownQueueException}, an {@code
 * UnknownExchangeException}, a {@code BrokerFullException} or, where a condition does not hold, an
 * {@link InvalidValueException}. The caller checks names and keeps each duration within 10 years.
 */
public final class ListenerApi {
  /** A queue. It has no options if the application made it, or has taken it over. */
  public record QueueInfo(QueueStats stats, @Nullable QueueOptions options, Totals totals) {}

  /** An exchange. It has no options if the application made it, or has taken it over. */
  public record ExchangeInfo(ExchangeType type, @Nullable ExchangeOptions options) {}

  private final Engine engine;
  private final BrokerCalls calls;
  private final QueueRegistry registry;

  ListenerApi(Engine engine) {
    this.engine = engine;
    calls = engine.calls;
    registry = engine.registry;
  }

  /**
   * Makes a publisher, which is cheap.
   *
   * @param whenFull what to do at a limit of memory or disk; see {@link BrokerStatus#isFull}
   * @param forNewQueues the options of a queue that a send makes. If null, a send to a missing
   *     queue is unroutable.
   */
  public RemotePublisher publisher(WhenFull whenFull, @Nullable QueueOptions forNewQueues) {
    return engine.senders.forClient(whenFull, forNewQueues);
  }

  /**
   * Makes the queue if it is missing, and returns its actual state. A dead-letter queue ignores
   * options that would let it vanish with its messages.
   */
  public CompletableFuture<QueueInfo> declareQueue(String name, QueueOptions options) {
    return calls.ask(
        () -> {
          checkRoomUnless(registry.findQueue(name) != null);
          boolean isPermanent = options.lifetime().durable() && !options.lifetime().autoDelete();
          QueueState queue =
              registry.ensureQueue(
                  name, isPermanent || !registry.awaitsDeadLetters(name) ? options : null);
          return touch(queue);
        });
  }

  /** Applies {@code change} to the options of a client-declared queue. */
  public CompletableFuture<Void> amendQueue(String name, UnaryOperator<QueueOptions> change) {
    return calls.run(() -> amend(registry.queue(name), change));
  }

  /** As {@link #amendQueue}, for each queue. */
  public CompletableFuture<Void> amendQueues(UnaryOperator<QueueOptions> change) {
    return calls.run(() -> List.copyOf(registry.queues()).forEach(queue -> amend(queue, change)));
  }

  private void amend(QueueState queue, UnaryOperator<QueueOptions> change) {
    QueueOptions old = queue.options();
    if (old == null) {
      return;
    }
    QueueOptions changed = change.apply(old);
    if (!changed.equals(old)) {
      registry.save(registry.addQueue(queue, queue.name(), changed));
      // Unclaimed deliveries may now get a shorter lease.
      QueueDeliveries.of(queue).leases.started();
    }
  }

  /** Calls back on the broker's thread for each queue that is made from now on. */
  public void watchNewQueues(Consumer<String> onNewQueue) {
    registry.watch(onNewQueue);
  }

  public CompletableFuture<QueueInfo> queue(String name) {
    return calls.read(() -> infoOf(registry.queue(name)));
  }

  /** As {@link #queue}, and counts as a use of a queue that expires. */
  public CompletableFuture<QueueInfo> touchQueue(String name) {
    return calls.read(() -> touch(registry.queue(name)));
  }

  private QueueInfo touch(QueueState queue) {
    QueueDeliveries.of(queue).consumers.noteUse();
    return infoOf(queue);
  }

  public CompletableFuture<List<QueueInfo>> queues() {
    return calls.read(() -> registry.queues().stream().map(this::infoOf).toList());
  }

  private QueueInfo infoOf(QueueState queue) {
    return new QueueInfo(engine.counts.of(queue), queue.options(), queue.totals);
  }

  /** Returns the number of messages that were waiting. A channel's queue is only emptied. */
  public CompletableFuture<Long> deleteQueue(String name, boolean ifUnused, boolean ifEmpty) {
    return calls.start(
        answer -> {
          QueueState queue = registry.queue(name);
          long waiting = (long) queue.size() - QueueDeliveries.of(queue).inFlight();
          require(!ifUnused || QueueDeliveries.of(queue).consumers.size() == 0, queue, "is in use");
          require(!ifEmpty || waiting == 0, queue, "is not empty");
          if (queue.declared || QueueDeliveries.of(queue).consumers.hasLocals()) {
            engine.bulk.empty(queue, () -> answer.give(waiting));
          } else {
            registry.delete(queue, () -> answer.give(waiting));
          }
        });
  }

  /** Makes the exchange if it is missing, and returns its actual state. */
  public CompletableFuture<ExchangeInfo> declareExchange(
      String name, ExchangeType type, ExchangeOptions options) {
    return calls.ask(
        () -> {
          checkRoomUnless(registry.findExchange(name) != null);
          return infoOf(registry.ensureExchange(name, type, options));
        });
  }

  public CompletableFuture<ExchangeInfo> exchange(String name) {
    return calls.read(() -> infoOf(registry.exchange(name)));
  }

  private static ExchangeInfo infoOf(Exchange exchange) {
    return new ExchangeInfo(exchange.type, exchange.options);
  }

  /** Counts deleted exchanges, so that a caller knows when to drop its cache of exchanges. */
  public long exchangesDeleted() {
    return engine.status.exchangesDeleted();
  }

  /** Deletes its delayed messages too. An exchange that a channel uses is refused. */
  public CompletableFuture<Void> deleteExchange(String name, boolean ifUnused) {
    return calls.start(
        answer -> {
          Exchange exchange = registry.exchange(name);
          QueueState delayed = exchange.delayedMessages;
          require(!delayed.declared, delayed, "belongs to the application");
          require(!ifUnused || !registry.bindings.isInUse(exchange), delayed, "is in use");
          registry.delete(delayed, () -> answer.give(null));
        });
  }

  public CompletableFuture<Void> bind(StoredBinding binding) {
    return calls.run(
        () -> {
          checkRoomUnless(registry.bindings.exists(binding));
          registry.bindings.bind(binding, false);
        });
  }

  /** A missing binding is ignored, and one that a channel needs is refused. */
  public CompletableFuture<Void> unbind(StoredBinding binding) {
    return calls.run(
        () -> {
          if (registry.bindings.isDeclared(binding)) {
            throw new InvalidValueException(
                "That binding of the " + binding.target() + " belongs to the application");
          }
          registry.bindings.unbind(binding);
        });
  }

  /**
   * Joins the consumers of a queue that exists. Nothing comes before credit is granted.
   *
   * @param priority a consumer gets a message only if no consumer of a higher priority has room.
   *     Channels have 0.
   */
  public CompletableFuture<RemoteSubscription> consume(
      String queue, int prefetch, int priority, boolean exclusive, RemoteReceiver receiver) {
    return calls.ask(
        () ->
            QueueDeliveries.of(registry.queue(queue))
                .consumers
                .joinRemote(prefetch, priority, exclusive, receiver));
  }

  /**
   * Takes up to {@code most} ready messages, or fewer if they are large. The caller must claim or
   * release each. The answer waits only for these messages' sync, so it may overtake earlier
   * answers. A poll is refused while unsettled messages take too much memory.
   */
  public CompletableFuture<Polled> poll(String queue, int most) {
    return calls.start(answer -> engine.prefetcher.poll(registry.queue(queue), most, answer));
  }

  /** Whether the message with this id was sent straight to this queue, and waits there. */
  public CompletableFuture<Boolean> isWaiting(String queue, MessageId id) {
    return calls.start(answer -> engine.bulk.find(registry.queue(queue), id, answer::give));
  }

  /** Completes once this thread's earlier calls, settles included, are synced. */
  public CompletableFuture<Void> synced() {
    return calls.run(() -> {});
  }

  /** Stops the store and fails liveness, for a fault of a listener that only a restart cures. */
  public void halt(WarrenException reason) {
    engine.loop.post(
        () -> {
          throw reason;
        });
  }

  /** A new queue, exchange or binding meets the same limits as a send. */
  private void checkRoomUnless(boolean exists) {
    if (!exists && engine.limits.roomFor(0) == DiskBudget.Room.NO) {
      throw engine.limits.refusal();
    }
  }

  private static void require(boolean condition, QueueState queue, String otherwise) {
    if (!condition) {
      throw new InvalidValueException("The " + queue.address() + " " + otherwise);
    }
  }
}
