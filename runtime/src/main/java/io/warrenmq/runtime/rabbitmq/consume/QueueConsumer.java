package io.warrenmq.runtime.rabbitmq.consume;

import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.Connection;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.dispatch.ConsumerCredit;
import io.warrenmq.runtime.backend.dispatch.Dispatcher;
import io.warrenmq.runtime.backend.dispatch.QueueSource;
import io.warrenmq.runtime.backend.model.DeathReason;
import io.warrenmq.runtime.backend.policy.Disposition;
import io.warrenmq.runtime.backend.policy.QueuePolicy;
import io.warrenmq.runtime.rabbitmq.connection.ReconnectingConnection;
import io.warrenmq.runtime.rabbitmq.message.PublishTarget;
import io.warrenmq.runtime.rabbitmq.message.RabbitMessage;
import io.warrenmq.runtime.rabbitmq.publish.Republisher;
import io.warrenmq.runtime.rabbitmq.topology.TemporaryQueue;
import io.warrenmq.runtime.rabbitmq.topology.TopologyDeclarer;
import io.warrenmq.runtime.support.FatalError;
import io.warrenmq.runtime.support.Text;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Fetches one queue's messages for its {@link Dispatcher}. Each of the dispatcher's consumers adds
 * a consumer with the same prefetch on RabbitMQ. The dispatcher's monitor guards the state here.
 */
public final class QueueConsumer extends ReconnectingConsumer
    implements QueueSource<FetchedMessage> {
  private static final CompletionStage<Boolean> APPLIED = CompletableFuture.completedStage(true);
  private static final CompletionStage<Boolean> TAKEN_BACK =
      CompletableFuture.completedStage(false);
  private static final String CRASH = "The process died or lost its connection while handling it";

  private final String queue;
  private final QueuePolicy policy;
  private final TopologyDeclarer declarer;
  private final ReconnectingConnection connectionThread;
  private final @Nullable TemporaryQueue temporary;
  private final Settlements settlements;
  private final CrashIsolation isolation;
  private final Dispatcher<FetchedMessage> dispatcher;

  /** Only the connection's thread touches it. */
  private final Map<ConsumerCredit, String> consumerTags = new HashMap<>();

  /** Whether fetched messages wait for room in the heap, which the connection's thread grants. */
  private boolean backlogged;

  public QueueConsumer(
      String queue,
      @Nullable TemporaryQueue temporary,
      TopologyDeclarer declarer,
      Republisher republisher,
      ReconnectingConnection connectionThread,
      CrashIsolation.Slot slot,
      FatalError fatal) {
    super("queue " + Text.quote(queue));
    this.queue = queue;
    this.temporary = temporary;
    this.declarer = declarer;
    this.connectionThread = connectionThread;
    policy = declarer.policy(queue);
    settlements = new Settlements(queue, policy, temporary != null, republisher);
    isolation = new CrashIsolation(queue, slot, republisher);
    dispatcher =
        new Dispatcher<>(
            queue, policy, this, () -> declarer.totals(queue), RabbitMessage::nowMicros, fatal);
  }

  public Dispatcher<?> dispatcher() {
    return dispatcher;
  }

  @Override
  public void consumersChanged() {
    connectionThread.wake();
  }

  /** RabbitMQ pushes messages unasked, so only the backlog and the suspects need a wake-up. */
  @Override
  public void want() {
    if (backlogged || isolation.isIsolating()) {
      connectionThread.wake();
    }
  }

  /** Answers at once. If a copy then fails, the {@code AckHandle} gives the original back. */
  @Override
  public CompletionStage<Boolean> apply(FetchedMessage fetched, Disposition disposition) {
    if (disposition instanceof Disposition.Remove) {
      fetched.ackHandle().ack();
    } else if (!fetched.isHeld()) {
      return TAKEN_BACK; // RabbitMQ has the original again, so a copy would be a duplicate.
    } else if (disposition instanceof Disposition.Reschedule later) {
      PublishTarget target =
          isolation.hasCrashed(fetched) ? isolation.target() : settlements.ownQueue();
      settlements.reschedule(fetched, later, target);
    } else if (disposition instanceof Disposition.DeadLetter death) {
      settlements.deadLetter(fetched, death);
    } else {
      isolation.moveToSuspects(fetched);
    }
    return APPLIED;
  }

  @Override
  public boolean mayBuffer(FetchedMessage fetched) {
    return !isolation.isFromSuspects(fetched);
  }

  @Override
  public boolean divert(FetchedMessage fetched) {
    try {
      return settlements.delayIfNotDue(fetched);
    } catch (WarrenException badDelay) {
      dispatcher.apply(
          fetched, new Disposition.DeadLetter(DeathReason.UNREADABLE, 0, badDelay.getMessage()));
      return true;
    }
  }

  @Override
  public boolean isPaused() {
    return isolation.isIsolating();
  }

  private void receive(FetchedMessage fetched) {
    synchronized (dispatcher) {
      if (settlements.divertIfUndeliverable(fetched)) {
        return;
      }
      if (CrashIsolation.isSuspect(fetched) && isolatesCrashes()) {
        isolation.moveToSuspects(fetched);
      } else {
        dispatcher.offer(fetched);
      }
    }
  }

  private boolean isolatesCrashes() {
    return temporary == null && !dispatcher.isStopped();
  }

  @Override
  protected boolean isWanted() {
    return temporary != null || dispatcher.hasConsumers();
  }

  @Override
  protected void open(Connection connection, ConsumerChannel channel) throws IOException {
    if (temporary != null) {
      temporary.declare(connection, channel.amqp());
    } else {
      declarer.restoreQueue(connection, queue);
      declarer.declareSuspects(connection, queue);
      countSuspects(channel);
    }
  }

  @Override
  protected void channelClosed() {
    consumerTags.clear();
    dispatcher.clearBuffer();
  }

  @Override
  protected void work(ConsumerChannel channel) throws IOException {
    matchConsumers(channel, dispatcher.consumers());
    if (isSuspectCountDue()) {
      countSuspects(channel);
    }
    if (isSuspectDue()) {
      runSuspect(channel.get(isolation.queue()));
      connectionThread.wake();
    }
    boolean hasBacklog = channel.hasBacklog();
    boolean idle;
    synchronized (dispatcher) {
      backlogged = hasBacklog;
      dispatcher.dispatch();
      idle = hasBacklog && !dispatcher.hasBuffered() && dispatcher.hasRoom();
    }
    if (hasBacklog) {
      channel.admitBacklog(idle);
    }
  }

  private void matchConsumers(ConsumerChannel channel, List<ConsumerCredit> wanted)
      throws IOException {
    for (ConsumerCredit consumer : wanted) {
      if (!consumerTags.containsKey(consumer)) {
        consumerTags.put(
            consumer,
            channel.consume(declarer.serverName(queue), consumer.prefetch(), this::receive));
      }
    }
    // A durable queue's last consumer is cancelled when the channel closes, after the last ack.
    if (consumerTags.size() > wanted.size() && isWanted()) {
      for (ConsumerCredit consumer : List.copyOf(consumerTags.keySet())) {
        if (!wanted.contains(consumer)) {
          channel.cancel(requireNonNull(consumerTags.remove(consumer)));
        }
      }
    }
  }

  private boolean isSuspectCountDue() {
    synchronized (dispatcher) {
      return isolatesCrashes() && isolation.isCountDue(System.nanoTime());
    }
  }

  private void countSuspects(ConsumerChannel channel) throws IOException {
    boolean any = channel.amqp().queueDeclarePassive(isolation.queue()).getMessageCount() > 0;
    synchronized (dispatcher) {
      isolation.setWaiting(any);
    }
  }

  private boolean isSuspectDue() {
    synchronized (dispatcher) {
      return isolation.isNextDue(dispatcher.hasUnsettled(), System.nanoTime())
          && dispatcher.hasRoom();
    }
  }

  private void runSuspect(@Nullable FetchedMessage suspect) {
    synchronized (dispatcher) {
      if (suspect == null) {
        isolation.setWaiting(false);
      } else if (settlements.divertIfUndeliverable(suspect)) {
        return;
      } else if (isolation.hasCrashed(suspect)) {
        dispatcher.apply(
            suspect,
            Disposition.afterCrash(
                CRASH, suspect.attempts(), policy.retry(), ThreadLocalRandom.current()));
      } else {
        isolation.start(suspect);
        if (!dispatcher.offerNow(suspect)) {
          isolation.moveToSuspects(suspect);
        }
      }
    }
  }
}
