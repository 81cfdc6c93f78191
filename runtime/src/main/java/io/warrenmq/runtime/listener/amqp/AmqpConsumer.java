package io.warrenmq.runtime.listener.amqp;

import io.warrenmq.runtime.embedded.delivery.RemoteDelivery;
import io.warrenmq.runtime.embedded.delivery.RemoteReceiver;
import io.warrenmq.runtime.embedded.delivery.RemoteSubscription;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One consumer. It grants the broker credit only while the socket is writable, and claims a
 * delivery only as it writes it, so a client that does not read holds at most one window of
 * messages.
 */
final class AmqpConsumer implements RemoteReceiver {
  private static final int WINDOW = 256;

  final String queue;
  final String tag;
  final boolean noAck;
  final boolean counted;

  private final ConsumeMethods owner;
  private final ConsumerScheduler scheduler;
  private final AmqpSocketHandler socket;

  private final ConcurrentLinkedQueue<RemoteDelivery> buffered = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean scheduled = new AtomicBoolean();
  private @Nullable RemoteSubscription subscription;

  /** Messages requested from the broker and not yet removed from {@link #buffered}. */
  private int credit;

  AmqpConsumer(
      ConsumeMethods owner,
      AmqpConnection connection,
      String queue,
      ConsumeMethods.Request request,
      boolean counted) {
    this.owner = owner;
    this.queue = queue;
    this.counted = counted;
    tag = request.tag();
    noAck = request.noAck();
    scheduler = connection.scheduler;
    socket = connection.socket;
  }

  void start(RemoteSubscription started) {
    subscription = started;
    scheduler.started();
    schedule();
  }

  /** Cancels or closes the subscription. Either requeues the unclaimed deliveries. */
  void stop(Consumer<RemoteSubscription> ending) {
    if (subscription == null) {
      return;
    }
    ending.accept(subscription);
    subscription = null;
    buffered.clear();
    scheduler.stopped();
  }

  boolean isRunning() {
    return subscription != null;
  }

  /** On any thread. */
  @Override
  public void accept(RemoteDelivery delivery) {
    try {
      buffered.add(delivery);
      schedule();
    } catch (RuntimeException | Error e) {
      // The consumer may be marked as scheduled without being queued, and would never be served.
      socket.abort(e);
    }
  }

  /** On the broker's thread. */
  @Override
  public void queueDeleted() {
    owner.queueDeleted(this);
  }

  /** Asks for a call of {@link #serve}. Any thread may call it. */
  void schedule() {
    if (!scheduled.get() && scheduled.compareAndSet(false, true)) {
      scheduler.add(this);
    }
  }

  /** Writes the buffered deliveries, and renews the credit. */
  void serve() {
    scheduled.set(false);
    if (subscription == null) {
      return;
    }
    for (int left = WINDOW; left > 0 && room() > 0 && !buffered.isEmpty(); left--) {
      credit--;
      owner.deliver(this, buffered.remove());
      if (!socket.isWritable()) {
        schedule();
        return;
      }
    }
    // Even a request for zero messages is made, since each request renews the credit in bytes.
    if (room() > 0) {
      int more = Math.max(0, Math.min(WINDOW, room()) - credit);
      credit += more;
      subscription.request(more);
    }
  }

  private int room() {
    return noAck ? Integer.MAX_VALUE : owner.room();
  }
}
