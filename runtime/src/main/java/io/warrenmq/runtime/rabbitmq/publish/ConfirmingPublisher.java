package io.warrenmq.runtime.rabbitmq.publish;

import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ShutdownSignalException;
import io.warrenmq.BrokerFullException;
import io.warrenmq.InvalidValueException;
import io.warrenmq.MessageTooLargeException;
import io.warrenmq.QueueFullException;
import io.warrenmq.UnknownExchangeException;
import io.warrenmq.UnroutableException;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.rabbitmq.connection.Channels;
import io.warrenmq.runtime.rabbitmq.connection.RabbitErrors;
import io.warrenmq.runtime.rabbitmq.connection.RabbitSettings;
import io.warrenmq.runtime.rabbitmq.connection.ReconnectingConnection;
import io.warrenmq.runtime.rabbitmq.connection.ServerVersion;
import io.warrenmq.runtime.rabbitmq.message.StateHeaders;
import io.warrenmq.runtime.rabbitmq.topology.TopologyDeclarer;
import io.warrenmq.runtime.support.FatalError;
import io.warrenmq.runtime.support.Text;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Writes the {@link UnconfirmedPublishes} to one channel in confirm mode, as many messages to a
 * system call as are waiting, and tells each sender the result.
 */
public final class ConfirmingPublisher implements ReconnectingConnection.Work {
  private static final Logger LOG = Logger.getLogger(ConfirmingPublisher.class);
  private static final long RESTORE_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(10);

  private final TopologyDeclarer declarer;
  private final UnconfirmedPublishes unconfirmed;
  private final ReconnectingConnection connectionThread;
  private final Duration timeout;
  private final FatalError fatal;

  private volatile @Nullable Channel channel;
  private volatile @Nullable String blockedBy;
  private volatile boolean restoreRequested;
  private volatile CompletableFuture<?> awaited = CompletableFuture.completedFuture(null);
  private long restoredNanos;
  private boolean strictPriorities;

  public ConfirmingPublisher(RabbitSettings settings, TopologyDeclarer declarer, FatalError fatal) {
    this.fatal = fatal;
    this.declarer = declarer;
    this.timeout = settings.timeout();
    this.unconfirmed = new UnconfirmedPublishes(timeout);
    this.connectionThread = new ReconnectingConnection("publishing", settings, fatal, this);
  }

  public ReconnectingConnection connectionThread() {
    return connectionThread;
  }

  public @Nullable String problem() {
    String alarm = blockedBy;
    return alarm == null
        ? connectionThread.problem()
        : "RabbitMQ blocks publishers (" + alarm + ")";
  }

  public void submit(PendingPublish publish) {
    WarrenException refusal;
    try {
      refusal = fatal.isRecorded() ? RabbitErrors.stopped(fatal) : unconfirmed.offer(publish);
    } catch (Error e) {
      fatal.record(e);
      refusal = RabbitErrors.stopped(fatal);
    }
    if (refusal == null) {
      connectionThread.wake();
    } else {
      notifySender(publish, refusal);
    }
  }

  /** Holds later sends back until a declaration on another connection has succeeded or failed. */
  public void await(CompletableFuture<?> declaration) {
    awaited =
        declaration
            .handle((done, failure) -> true)
            .completeOnTimeout(false, timeout.toMillis() / 2, TimeUnit.MILLISECONDS);
  }

  /** Has the topology declared again, when one of Warren's queues or exchanges seems deleted. */
  void requestTopologyRestore() {
    restoreRequested = true;
  }

  /** Called by the timer, since the connection's thread may be stuck in a write. */
  public void tick(long nowNanos) {
    if (unconfirmed.resume()) {
      connectionThread.wake();
    }
    List<PendingPublish> late = unconfirmed.expire(nowNanos);
    if (!late.isEmpty()) {
      String text =
          "RabbitMQ did not confirm the send within %d ms (quarkus.warren.rabbitmq.timeout): %s"
              .formatted(timeout.toMillis(), Objects.toString(problem(), "it does not answer"));
      refuse(late, blockedBy == null ? new WarrenException(text) : new BrokerFullException(text));
    }
    if (blockedBy != null) {
      unconfirmed.restartAnswerTimeout(nowNanos);
    } else if (unconfirmed.isUnanswered(nowNanos)) {
      // A node that is cut off from the others still sends heartbeats. Another node may do better.
      connectionThread.drop();
    }
  }

  /** Waits until every accepted publish is confirmed or has timed out. The timer must still run. */
  public void close() {
    refuse(unconfirmed.drain(), RabbitErrors.stopped());
    while (!unconfirmed.isEmpty()
        && !fatal.isRecorded()
        && !unconfirmed.isDrainStuck(System.nanoTime())
        && !Thread.currentThread().isInterrupted()) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(2));
    }
    refuse(unconfirmed.close(), RabbitErrors.stopped(fatal));
    connectionThread.close(blockedBy == null ? timeout : Duration.ZERO);
  }

  /** Fails all that is unconfirmed, and waits for nothing. It may be repeated. */
  public void abort() {
    connectionThread.abort();
    refuse(unconfirmed.close(), RabbitErrors.stopped(fatal));
  }

  @Override
  public void connected(Connection connection) throws IOException {
    strictPriorities =
        ServerVersion.of(connection).filter(ServerVersion::hasStrictPriorities).isPresent();
    connection.addBlockedListener(this::blocked, this::unblocked);
    openChannel(connection);
  }

  private void blocked(String reason) {
    blockedBy = Text.oneLine(reason);
    LOG.warnf("Sends wait, and then fail: %s", problem());
  }

  private void unblocked() {
    blockedBy = null;
    connectionThread.wake();
  }

  private Channel openChannel(Connection connection) throws IOException {
    restore(connection);
    Channel opened = Channels.open(connection);
    opened.confirmSelect();
    opened.addReturnListener(
        back ->
            unconfirmed.returned(
                StateHeaders.idOf(back.getProperties()), back.getExchange(), back.getRoutingKey()));
    opened.addConfirmListener(
        (number, andEarlier) -> answer(opened, number, andEarlier, this::acked),
        (number, andEarlier) -> answer(opened, number, andEarlier, this::nacked));
    opened.addShutdownListener(signal -> connectionThread.wake());
    channel = opened;
    return opened;
  }

  private void restore(Connection connection) throws IOException {
    restoreRequested = false;
    restoredNanos = System.nanoTime();
    declarer.restore(connection);
  }

  @Override
  public void disconnected() {
    synchronized (unconfirmed) {
      channel = null;
      unconfirmed.restart(false);
    }
    blockedBy = null;
  }

  @Override
  public void runOnce(Connection connection) throws IOException {
    Channel current = requireNonNull(channel);
    ShutdownSignalException closed = current.getCloseReason();
    if (closed != null) {
      if (closed.isHardError()) {
        throw closed;
      }
      refuse(unconfirmed.restart(true), refusal(closed));
      current = openChannel(connection);
    }
    if (restoreRequested
        && blockedBy == null
        && System.nanoTime() - restoredNanos > RESTORE_INTERVAL_NANOS) {
      restore(connection);
    }
    PendingPublish next;
    while (blockedBy == null && current.isOpen() && (next = unconfirmed.take()) != null) {
      try {
        prepare(connection, next);
        write(current, next);
      } catch (WarrenException e) {
        refuse(unconfirmed.unwritten(), e);
      } catch (IllegalArgumentException tooLongForAFrame) {
        refuse(
            unconfirmed.unwritten(),
            new InvalidValueException(RabbitErrors.describe(tooLongForAFrame)));
      } catch (ShutdownSignalException closedMeanwhile) {
        connectionThread.wake();
        return;
      } catch (IOException e) {
        if (RabbitErrors.code(e) == 0 || !connection.isOpen()) {
          throw e;
        }
        // RabbitMQ refused this destination, so reconnecting would not help.
        refuse(
            unconfirmed.unwritten(),
            new WarrenException(
                "RabbitMQ refused the %s: %s"
                    .formatted(next.destination(), RabbitErrors.describe(e))));
      }
    }
    connectionThread.transport().flush();
  }

  private static WarrenException refusal(ShutdownSignalException closed) {
    String text = "RabbitMQ refused the message: " + RabbitErrors.describe(closed);
    if (RabbitErrors.code(closed) == AMQP.NOT_FOUND) {
      return new UnknownExchangeException(text);
    }
    return text.contains("message size")
        ? new MessageTooLargeException(text)
        : new WarrenException(text);
  }

  private void prepare(Connection connection, PendingPublish publish) throws IOException {
    awaited.join();
    Destination destination = publish.destination();
    if (publish.kind == PendingPublish.Kind.DEAD_LETTER) {
      declarer.requireDeadLetterQueue(connection, destination.name());
    } else if (publish.isSend() || !destination.isQueue()) {
      declarer.require(connection, destination);
    }
  }

  private void write(Channel current, PendingPublish publish) throws IOException {
    WirePublish to = WirePublish.of(publish, declarer, strictPriorities);
    unconfirmed.addressed(publish, to.exchange(), to.routingKey());
    byte[] body = publish.message.body();
    connectionThread
        .transport()
        .batch(
            () ->
                current.basicPublish(
                    to.exchange(), to.routingKey(), to.mandatory(), to.properties(), body));
  }

  private void answer(
      Channel from, long number, boolean andEarlier, Consumer<PendingPublish> answer) {
    List<PendingPublish> answered;
    // Confirm numbers start anew on each channel, so a late confirm from an old one is ignored.
    synchronized (unconfirmed) {
      answered = from.equals(channel) ? unconfirmed.answered(number, andEarlier) : List.of();
    }
    answered.forEach(answer);
    connectionThread.wake();
  }

  private void acked(PendingPublish publish) {
    Destination to = publish.destination();
    if (!publish.returned) {
      if (publish.isSend() && to.isQueue()) {
        declarer.totals(to.name()).countSent();
      }
      notifySender(publish, null);
    } else if (to.isQueue() && publish.kind != PendingPublish.Kind.MOVE && !publish.redeclared) {
      // Someone deleted the queue, and a send makes a queue that does not exist.
      declarer.forget(to.name());
      publish.redeclared = true;
      stallOrRefuse(publish, RabbitErrors.stopped());
    } else {
      notifySender(
          publish,
          new UnroutableException(
              "RabbitMQ found no queue for a message to the %s with the routing key %s"
                  .formatted(to, Text.quote(publish.routingKey))));
    }
  }

  private void nacked(PendingPublish publish) {
    Destination to = publish.destination();
    var full =
        new QueueFullException(
            "RabbitMQ refused a message for the %s: a queue is at its max-length, or unavailable"
                .formatted(to));
    if (!publish.isSend() && unconfirmed.isDraining()) {
      // RabbitMQ keeps the original, and trying on could hold up the stop for ever.
      notifySender(publish, RabbitErrors.stopped());
    } else if (to.isQueue()
        && (publish.kind == PendingPublish.Kind.WAITING_SEND
            || publish.kind == PendingPublish.Kind.DEAD_LETTER)) {
      // Trying an exchange again would give its other queues a copy each time.
      stallOrRefuse(publish, full);
    } else {
      notifySender(publish, full);
    }
  }

  private void stallOrRefuse(PendingPublish publish, WarrenException reason) {
    if (!unconfirmed.stall(publish)) {
      notifySender(publish, reason);
    }
  }

  private void refuse(List<PendingPublish> publishes, WarrenException reason) {
    publishes.forEach(publish -> notifySender(publish, reason));
  }

  /** Calls the sender back once, and again only if an Error cut the first call short. */
  private void notifySender(PendingPublish publish, @Nullable WarrenException refusal) {
    if (publish.notified.getAndSet(true)) {
      return;
    }
    try {
      if (refusal == null) {
        publish.confirm.stored(publish.message.id());
      } else {
        publish.confirm.refused(refusal);
      }
    } catch (RuntimeException e) {
      LOG.error("The callback of a send failed", e);
    } catch (Error e) {
      publish.notified.set(false);
      fatal.record(e);
      return;
    }
    unconfirmed.notified(publish);
  }
}
