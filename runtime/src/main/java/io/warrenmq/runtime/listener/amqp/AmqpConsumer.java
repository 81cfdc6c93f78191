package io.warrenmq.runtime.listener.amqp;

import io.warrenmq.runtime.embedded.ListenerApi;
import io.warrenmq.runtime.listener.amqp.wire.Method;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One consumer. It grants the broker credit only while its socket takes more, and claims a delivery
 * only as it writes it, so a client that does not read holds at most one window of messages.
 */
final class AmqpConsumer implements ListenerApi.Receiver {
  private static final int WINDOW = 256;

  final String queue;
  final String tag;

  private final AmqpChannel channel;
  private final ConsumerScheduler scheduler;
  private final boolean noAck;
  private final boolean counted;
  private final ConcurrentLinkedQueue<ListenerApi.RemoteDelivery> buffered =
      new ConcurrentLinkedQueue<>();
  private final AtomicBoolean scheduled = new AtomicBoolean();
  private ListenerApi.@Nullable RemoteSubscription subscription;

  /** Granted, and not yet taken out of {@link #buffered}. */
  private int credit;

  AmqpConsumer(AmqpChannel channel, String queue, String tag, boolean noAck, boolean counted) {
    this.channel = channel;
    this.queue = queue;
    this.tag = tag;
    this.noAck = noAck;
    this.counted = counted;
    scheduler = channel.connection.scheduler;
  }

  void start(ListenerApi.RemoteSubscription started) {
    subscription = started;
    scheduler.started();
    schedule();
  }

  /** Cancels or closes the subscription. Either takes back what was only offered. */
  void stop(Consumer<ListenerApi.RemoteSubscription> ending) {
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
  public void accept(ListenerApi.RemoteDelivery delivery) {
    try {
      buffered.add(delivery);
      schedule();
    } catch (RuntimeException | Error e) {
      // It may be marked as scheduled without being due, and would then never be served.
      channel.connection.abort(e);
    }
  }

  /** On the broker's thread. */
  @Override
  public void queueDeleted() {
    channel.connection.betweenFrames(() -> channel.consuming.queueDeleted(this));
  }

  /** Asks for a call of {@link #serve}. Any thread may call it. */
  void schedule() {
    if (!scheduled.get() && scheduled.compareAndSet(false, true)) {
      scheduler.add(this);
    }
  }

  /** Writes what has been offered, and renews the credit. */
  void serve() {
    scheduled.set(false);
    if (subscription == null) {
      return;
    }
    for (int left = WINDOW; left > 0 && room() > 0 && !buffered.isEmpty(); left--) {
      credit--;
      write(buffered.remove());
      if (!channel.connection.socket.isWritable()) {
        schedule();
        return;
      }
    }
    // Also for no more messages, since each request allows more bytes.
    if (room() > 0) {
      int more = Math.max(0, Math.min(WINDOW, room()) - credit);
      credit += more;
      subscription.request(more);
    }
  }

  private int room() {
    return noAck ? Integer.MAX_VALUE : channel.consuming.room();
  }

  private void write(ListenerApi.RemoteDelivery delivery) {
    DeliveredMessage message = new DeliveredMessage(delivery, counted);
    long deliveryTag = channel.unacked.claim(delivery, counted, noAck);
    if (deliveryTag != 0) {
      message.describe(channel.reply(Method.BASIC_DELIVER).shortString(tag), deliveryTag).end();
      message.writeContent(channel);
    }
  }
}
