package io.warrenmq.runtime.rabbitmq;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.DeliverCallback;
import com.rabbitmq.client.Envelope;
import com.rabbitmq.client.GetResponse;
import com.rabbitmq.client.ShutdownSignalException;
import io.warrenmq.InvalidValueException;
import io.warrenmq.MessageTooLargeException;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.support.FatalError;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * One channel that takes messages from RabbitMQ. Any thread settles a message through its {@link
 * Receipt}; the link's thread tells RabbitMQ, with one frame for a whole run of acks.
 */
final class ConsumerChannel {
  private static final Logger LOG = Logger.getLogger(ConsumerChannel.class);

  /** AMQP counts the prefetch in 16 bits. */
  static final int MAX_PREFETCH = 65_535;

  /** What is given back comes again at once, and would meet the same failure in a tight loop. */
  private static final Executor AFTER_A_PAUSE =
      CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS, Runnable::run);

  private static final long WARNING_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(10);

  private final Channel channel;
  private final ReconnectingConnection link;
  private final StateHeaders format;
  private final FatalError fatal;
  private final FetchedBacklog backlog;
  private final Set<String> consumers = new HashSet<>();
  private final Set<Receipt> unsettled = new LinkedHashSet<>();
  private List<Receipt> settled = new ArrayList<>();
  private final AtomicInteger moving = new AtomicInteger();
  private volatile boolean cancelled;
  private volatile long nextWarningNanos = System.nanoTime();

  /**
   * A message that is not yet settled.
   *
   * @param delivery how it came
   * @param properties as they came
   * @param returns how often RabbitMQ has had to take it back
   */
  record Arrival(
      RabbitMessage parcel,
      Envelope delivery,
      BasicProperties properties,
      long returns,
      Receipt receipt) {}

  private enum Verdict {
    ACK,
    REQUEUE,
    REJECT
  }

  /** Settles one message, once. After the channel has closed, that changes nothing. */
  final class Receipt {
    private final long tag;
    private Verdict verdict = Verdict.ACK;
    private volatile boolean sent;
    private volatile Runnable releaseRoom = () -> {};

    private Receipt(long tag) {
      this.tag = tag;
    }

    /** If not, RabbitMQ has taken the message back. */
    boolean isValid() {
      return isOpen();
    }

    boolean isOver() {
      return sent || !isValid();
    }

    void ack() {
      settle(this, Verdict.ACK);
    }

    /** Has RabbitMQ itself dead-letter the message, as it is. */
    void reject() {
      settle(this, Verdict.REJECT);
    }

    /** Acks once the message's copy is confirmed. If that fails, RabbitMQ keeps the original. */
    void ackAfter(CompletableFuture<Void> copy) {
      moving.incrementAndGet();
      var unused =
          copy.whenComplete(
              (confirmed, failure) -> {
                try {
                  moved(failure);
                } catch (Throwable e) {
                  fatal.record(e);
                }
              });
    }

    private void moved(@Nullable Throwable failure) {
      if (failure == null) {
        ack();
      } else {
        keep(RabbitErrors.asWarren(failure));
      }
      moving.decrementAndGet();
      link.wake();
    }

    private void keep(WarrenException reason) {
      long now = System.nanoTime();
      if (now - nextWarningNanos >= 0) {
        nextWarningNanos = now + WARNING_INTERVAL_NANOS;
        LOG.warnf("Messages could not be moved, and stay on RabbitMQ: %s", reason.getMessage());
      }
      if (reason instanceof InvalidValueException || reason instanceof MessageTooLargeException) {
        reject(); // Such a copy would fail each time.
      } else {
        AFTER_A_PAUSE.execute(() -> fatal.guard(() -> settle(this, Verdict.REQUEUE)));
      }
    }
  }

  ConsumerChannel(
      Channel channel,
      ReconnectingConnection link,
      StateHeaders format,
      PrefetchBudget budget,
      FatalError fatal) {
    this.fatal = fatal;
    this.backlog = new FetchedBacklog(budget);
    this.channel = channel;
    this.link = link;
    this.format = format;
    channel.addShutdownListener(signal -> link.wake());
  }

  Channel channel() {
    return channel;
  }

  boolean isOpen() {
    return !cancelled && channel.isOpen();
  }

  boolean awaitsConfirms() {
    return moving.get() > 0;
  }

  /**
   * The receiver gets messages as the heap has room for them, on the thread that reads the socket
   * or in {@link #admitBacklog}.
   */
  String consume(String queue, int prefetch, Consumer<Arrival> receiver) throws IOException {
    return subscribe(
        queue,
        prefetch,
        (consumer, message) -> {
          Envelope delivery = message.getEnvelope();
          Receipt receipt = newReceipt(delivery);
          FetchedBacklog.Receiver admitted =
              (content, release) -> {
                receipt.releaseRoom = release;
                receiver.accept(arrival(delivery, content.properties(), content.body(), receipt));
              };
          if (!backlog.offer(
              new MessageContent(message.getProperties(), message.getBody()), admitted)) {
            link.wake();
          }
        });
  }

  /** For a receiver that keeps nothing of a message but its receipt, and so needs no room. */
  void consumeReceipts(String queue, int prefetch, Consumer<Arrival> receiver) throws IOException {
    subscribe(
        queue,
        prefetch,
        (consumer, message) ->
            receiver.accept(
                arrive(message.getEnvelope(), message.getProperties(), message.getBody())));
  }

  private String subscribe(String queue, int prefetch, DeliverCallback callback)
      throws IOException {
    channel.basicQos(Math.min(MAX_PREFETCH, prefetch));
    String tag =
        channel.basicConsume(
            queue,
            false,
            callback,
            consumer -> {
              cancelled = true;
              link.wake();
            });
    consumers.add(tag);
    return tag;
  }

  boolean hasBacklog() {
    return !backlog.isEmpty();
  }

  /** See {@link FetchedBacklog#admit}. The caller must hold no lock that a receiver takes. */
  void admitBacklog(boolean idle) throws IOException {
    if (backlog.admit(idle)) {
      link.wake(); // Another queue may now be first in line.
    }
  }

  void cancel(String consumer) throws IOException {
    if (consumers.remove(consumer)) {
      channel.basicCancel(consumer);
    }
  }

  @Nullable Arrival get(String queue) throws IOException {
    GetResponse message = channel.basicGet(queue, false);
    return message == null
        ? null
        : arrive(message.getEnvelope(), message.getProps(), message.getBody());
  }

  private Arrival arrive(Envelope delivery, BasicProperties properties, byte[] body) {
    return arrival(delivery, properties, body, newReceipt(delivery));
  }

  private synchronized Receipt newReceipt(Envelope delivery) {
    Receipt receipt = new Receipt(delivery.getDeliveryTag());
    unsettled.add(receipt);
    return receipt;
  }

  private Arrival arrival(
      Envelope delivery, BasicProperties properties, byte[] body, Receipt receipt) {
    return new Arrival(
        format.read(delivery, properties, body),
        delivery,
        properties,
        StateHeaders.returns(delivery, properties),
        receipt);
  }

  private void settle(Receipt receipt, Verdict verdict) {
    synchronized (this) {
      if (!unsettled.remove(receipt)) {
        return;
      }
      receipt.verdict = verdict;
      settled.add(receipt);
    }
    receipt.releaseRoom.run();
    link.wake();
  }

  void flush() throws IOException {
    List<Receipt> batch;
    long firstUnsettled;
    synchronized (this) {
      if (settled.isEmpty()) {
        return;
      }
      batch = settled;
      settled = new ArrayList<>();
      firstUnsettled = unsettled.isEmpty() ? Long.MAX_VALUE : unsettled.iterator().next().tag;
    }
    link.transport().batch(() -> write(batch, firstUnsettled));
    link.transport().flush();
    batch.forEach(receipt -> receipt.sent = true);
  }

  private void write(List<Receipt> batch, long firstUnsettled) throws IOException {
    long endOfRun = 0;
    for (Receipt receipt : batch) {
      if (receipt.verdict != Verdict.ACK) {
        channel.basicReject(receipt.tag, receipt.verdict == Verdict.REQUEUE);
      } else if (receipt.tag < firstUnsettled) {
        endOfRun = Math.max(endOfRun, receipt.tag);
      } else {
        channel.basicAck(receipt.tag, false);
      }
    }
    if (endOfRun > 0) {
      channel.basicAck(endOfRun, true);
    }
  }

  /** For a tap whose connection is gone. */
  void discard() {
    backlog.close();
  }

  /** Gives back what is unsettled. Only a cancel makes RabbitMQ pass on acks that it holds back. */
  void close() {
    try {
      flush();
      if (!cancelled) {
        for (String consumer : List.copyOf(consumers)) {
          cancel(consumer);
        }
      }
      channel.abort();
    } catch (IOException | ShutdownSignalException e) {
      LOG.debug("A channel had closed already", e);
    } finally {
      backlog.close();
    }
  }
}
