package io.warrenmq.runtime.rabbitmq.consume;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.DeliverCallback;
import com.rabbitmq.client.Envelope;
import com.rabbitmq.client.GetResponse;
import com.rabbitmq.client.ShutdownSignalException;
import io.warrenmq.InvalidValueException;
import io.warrenmq.MessageTooLargeException;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.rabbitmq.connection.RabbitErrors;
import io.warrenmq.runtime.rabbitmq.connection.ReconnectingConnection;
import io.warrenmq.runtime.rabbitmq.message.MessageContent;
import io.warrenmq.runtime.rabbitmq.message.RabbitMessage;
import io.warrenmq.runtime.rabbitmq.message.StateHeaders;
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
 * One channel that fetches messages. Any thread settles a message through its {@link AckHandle},
 * and the connection's thread writes the result, with one frame for a whole run of acks.
 */
public final class ConsumerChannel {
  private static final Logger LOG = Logger.getLogger(ConsumerChannel.class);

  /** AMQP counts the prefetch in 16 bits. */
  public static final int MAX_PREFETCH = 65_535;

  /** A requeued message comes back at once, and would meet the same failure in a tight loop. */
  private static final Executor REQUEUE_DELAY =
      CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS, Runnable::run);

  private static final long WARNING_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(10);

  private final Channel channel;
  private final ReconnectingConnection connectionThread;
  private final StateHeaders stateHeaders;
  private final FatalError fatal;
  private final FetchedBacklog backlog;
  private final Set<String> consumers = new HashSet<>();
  private final Set<AckHandle> unsettled = new LinkedHashSet<>();
  private List<AckHandle> settled = new ArrayList<>();
  private final AtomicInteger moving = new AtomicInteger();
  private volatile boolean cancelled;
  private volatile long nextWarningNanos = System.nanoTime();

  private enum Response {
    ACK,
    REQUEUE,
    REJECT
  }

  /** Settles one message, once. After the channel has closed, that changes nothing. */
  public final class AckHandle {
    private final long tag;
    private Response response = Response.ACK;
    private volatile boolean sent;
    private volatile Runnable releaseRoom = () -> {};

    private AckHandle(long tag) {
      this.tag = tag;
    }

    /** False once RabbitMQ has taken the message back. */
    boolean isValid() {
      return isOpen();
    }

    boolean isOver() {
      return sent || !isValid();
    }

    public void ack() {
      settle(this, Response.ACK);
    }

    /** Has RabbitMQ itself dead-letter the message, as it is. */
    void reject() {
      settle(this, Response.REJECT);
    }

    /** Acks once the message's copy is confirmed. If that fails, RabbitMQ keeps the original. */
    public void ackAfter(CompletableFuture<Void> copy) {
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
      connectionThread.wake();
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
        REQUEUE_DELAY.execute(() -> fatal.guard(() -> settle(this, Response.REQUEUE)));
      }
    }
  }

  ConsumerChannel(
      Channel channel,
      ReconnectingConnection connectionThread,
      StateHeaders stateHeaders,
      PrefetchBudget budget,
      FatalError fatal) {
    this.fatal = fatal;
    this.backlog = new FetchedBacklog(budget);
    this.channel = channel;
    this.connectionThread = connectionThread;
    this.stateHeaders = stateHeaders;
    channel.addShutdownListener(signal -> connectionThread.wake());
  }

  public Channel amqp() {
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
  public String consume(String queue, int prefetch, Consumer<FetchedMessage> receiver)
      throws IOException {
    return subscribe(
        queue,
        prefetch,
        (consumer, received) -> {
          Envelope delivery = received.getEnvelope();
          AckHandle ackHandle = newAckHandle(delivery);
          FetchedBacklog.Receiver admitted =
              (content, release) -> {
                ackHandle.releaseRoom = release;
                receiver.accept(read(queue, delivery, content, ackHandle));
              };
          if (!backlog.offer(
              new MessageContent(received.getProperties(), received.getBody()), admitted)) {
            connectionThread.wake();
          }
        });
  }

  /** For a receiver that keeps only the ack handle, and so needs no share of the heap. */
  public void consumeUnbudgeted(String queue, int prefetch, Consumer<FetchedMessage> receiver)
      throws IOException {
    subscribe(
        queue,
        prefetch,
        (consumer, received) ->
            receiver.accept(
                receive(
                    queue, received.getEnvelope(), received.getProperties(), received.getBody())));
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
              connectionThread.wake();
            });
    consumers.add(tag);
    return tag;
  }

  boolean hasBacklog() {
    return !backlog.isEmpty();
  }

  /** See {@link FetchedBacklog#admit}. The caller must hold no lock that a receiver takes. */
  public void admitBacklog(boolean idle) throws IOException {
    if (backlog.admit(idle)) {
      connectionThread.wake(); // Another queue may now be next to get room.
    }
  }

  void cancel(String consumer) throws IOException {
    if (consumers.remove(consumer)) {
      channel.basicCancel(consumer);
    }
  }

  public @Nullable FetchedMessage get(String queue) throws IOException {
    GetResponse received = channel.basicGet(queue, false);
    return received == null
        ? null
        : receive(queue, received.getEnvelope(), received.getProps(), received.getBody());
  }

  private FetchedMessage receive(
      String queue, Envelope delivery, BasicProperties properties, byte[] body) {
    return read(queue, delivery, new MessageContent(properties, body), newAckHandle(delivery));
  }

  private synchronized AckHandle newAckHandle(Envelope delivery) {
    AckHandle ackHandle = new AckHandle(delivery.getDeliveryTag());
    unsettled.add(ackHandle);
    return ackHandle;
  }

  private FetchedMessage read(
      String queue, Envelope delivery, MessageContent content, AckHandle ackHandle) {
    BasicProperties properties = content.properties();
    RabbitMessage message = stateHeaders.read(delivery, properties, content.body());
    long returns = StateHeaders.returns(delivery, properties);
    return new FetchedMessage(message, queue, delivery, properties, returns, ackHandle);
  }

  private void settle(AckHandle ackHandle, Response response) {
    synchronized (this) {
      if (!unsettled.remove(ackHandle)) {
        return;
      }
      ackHandle.response = response;
      settled.add(ackHandle);
    }
    ackHandle.releaseRoom.run();
    connectionThread.wake();
  }

  public void flush() throws IOException {
    List<AckHandle> batch;
    long firstUnsettled;
    synchronized (this) {
      if (settled.isEmpty()) {
        return;
      }
      batch = settled;
      settled = new ArrayList<>();
      firstUnsettled = unsettled.isEmpty() ? Long.MAX_VALUE : unsettled.iterator().next().tag;
    }
    connectionThread.transport().batch(() -> write(batch, firstUnsettled));
    connectionThread.transport().flush();
    batch.forEach(ackHandle -> ackHandle.sent = true);
  }

  private void write(List<AckHandle> batch, long firstUnsettled) throws IOException {
    long endOfRun = 0;
    for (AckHandle ackHandle : batch) {
      if (ackHandle.response != Response.ACK) {
        channel.basicReject(ackHandle.tag, ackHandle.response == Response.REQUEUE);
      } else if (ackHandle.tag < firstUnsettled) {
        endOfRun = Math.max(endOfRun, ackHandle.tag);
      } else {
        channel.basicAck(ackHandle.tag, false);
      }
    }
    if (endOfRun > 0) {
      channel.basicAck(endOfRun, true);
    }
  }

  /** Frees the backlog of a channel whose connection is gone. */
  void discard() {
    backlog.close();
  }

  /**
   * Gives the unsettled messages back to RabbitMQ. The consumers are cancelled first, since
   * RabbitMQ may hold acks back until then.
   */
  public void close() {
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
