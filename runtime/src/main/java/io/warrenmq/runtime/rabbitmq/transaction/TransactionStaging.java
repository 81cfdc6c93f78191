package io.warrenmq.runtime.rabbitmq.transaction;

import com.rabbitmq.client.Connection;
import io.warrenmq.BrokerFullException;
import io.warrenmq.runtime.backend.Confirm;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.rabbitmq.connection.Channels;
import io.warrenmq.runtime.rabbitmq.connection.RabbitErrors;
import io.warrenmq.runtime.rabbitmq.connection.RabbitSettings;
import io.warrenmq.runtime.rabbitmq.consume.ConsumerChannel;
import io.warrenmq.runtime.rabbitmq.consume.ConsumingConnection;
import io.warrenmq.runtime.rabbitmq.consume.FetchedMessage;
import io.warrenmq.runtime.rabbitmq.consume.ReconnectingConsumer;
import io.warrenmq.runtime.rabbitmq.message.PublishTarget;
import io.warrenmq.runtime.rabbitmq.message.RabbitMessage;
import io.warrenmq.runtime.rabbitmq.message.ServerNames;
import io.warrenmq.runtime.rabbitmq.message.StateHeaders;
import io.warrenmq.runtime.rabbitmq.publish.ConfirmingPublisher;
import io.warrenmq.runtime.rabbitmq.publish.PendingPublish;
import io.warrenmq.runtime.rabbitmq.publish.Republisher;
import io.warrenmq.runtime.rabbitmq.topology.QuorumArguments;
import io.warrenmq.runtime.support.FatalError;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the sends of open transactions in a quorum queue of this instance, and holds them unacked.
 * A commit sends each on and then acks it, and a rollback only acks it.
 *
 * <pre>
 * staged --taken back--> released --one timeout--> orphaned --the grace--> the relay delivers it
 *    ^------reconnected------'------------------------'
 * </pre>
 *
 * A TTL counts from the entry into a queue. It also runs while RabbitMQ is down, so the grace
 * period has a queue of its own, which a message enters only while RabbitMQ runs. A server that
 * stops cleanly closes connections first; the released queue holds the messages until it is down.
 */
public final class TransactionStaging extends ReconnectingConsumer {

  /**
   * Long enough for this instance to fetch a staged message, which cannot expire while it is held.
   */
  private static final Duration STAGING_TTL = Duration.ofSeconds(1);

  /** Two missed heartbeats reveal a dead connection, and one more timeout is for the new one. */
  private static final int TIMEOUTS_OF_GRACE = 3;

  /** When RabbitMQ removes the queues of an instance that died, which are long empty by then. */
  private static final Duration QUEUE_EXPIRY = Duration.ofDays(1);

  /** What a staged send takes in the heap beside its content, which may be in a spool. */
  private static final int BYTES_PER_SEND = 512;

  private static final long MAX_SENDS = Runtime.getRuntime().maxMemory() / 2 / BYTES_PER_SEND;

  private record Staged(long heapBytes, List<ConsumerChannel.AckHandle> copies) {}

  private final String queue = ServerNames.TRANSACTIONS_PREFIX + UUID.randomUUID();
  private final String released = queue + ".released";
  private final String orphans = queue + ".orphaned";
  private final ConsumingConnection consumers;
  private final ConfirmingPublisher publisher;
  private final Republisher republisher;
  private final FatalError fatal;
  private final Duration timeout;
  private final long maxBytes;
  private final Map<MessageId, Staged> staged = new HashMap<>();
  private final List<PendingPublish> beforeOpen = new ArrayList<>();
  private long heapBytes;

  private boolean anyRolledBack;
  private boolean open;

  /** The consumers on each of the queues. Only the connection's thread touches it. */
  private int consumerCount;

  public TransactionStaging(
      RabbitSettings settings,
      ConsumingConnection consumers,
      ConfirmingPublisher publisher,
      Republisher republisher,
      FatalError fatal) {
    super("queue of open transactions");
    this.consumers = consumers;
    this.publisher = publisher;
    this.republisher = republisher;
    this.fatal = fatal;
    this.timeout = settings.timeout();
    this.maxBytes = settings.maxUnconfirmedBytes();
  }

  /** Whether a transaction may keep this much more in the heap, or must use its spool. */
  synchronized boolean hasHeapFor(long bytes) {
    return heapBytes == 0 || heapBytes + bytes <= maxBytes;
  }

  /**
   * The queues are made at the first call, so an application without transactions has none.
   *
   * @param inHeap whether the transaction keeps the content in the heap
   */
  synchronized void stage(
      RabbitMessage message, PublishTarget target, boolean inHeap, Confirm confirm) {
    PendingPublish publish =
        new PendingPublish(message, target, PendingPublish.Kind.SEND, queue, confirm);
    if (staged.size() >= MAX_SENDS) {
      confirm.refused(
          new BrokerFullException(
              "Open transactions hold %d sends, which is all that this heap allows. Commit more often, or raise -Xmx"
                  .formatted(staged.size())));
      return;
    }

    Staged entry = new Staged(inHeap ? message.content().bytes() : 0, new ArrayList<>(1));
    staged.put(message.id(), entry);
    heapBytes += entry.heapBytes();
    if (open) {
      publisher.submit(publish);
      return;
    }
    beforeOpen.add(publish);

    if (beforeOpen.size() == 1) {
      var unused =
          consumers.open(this).whenComplete((done, failure) -> fatal.guard(() -> opened(failure)));
    }
  }

  private synchronized void opened(@Nullable Throwable failure) {
    open = failure == null;
    List<PendingPublish> publishes = List.copyOf(beforeOpen);
    beforeOpen.clear();

    for (PendingPublish publish : publishes) {
      if (failure == null) {
        publisher.submit(publish);
      } else {
        publish.confirm.refused(RabbitErrors.asWarren(failure));
      }
    }
  }

  /**
   * Acks each staged copy of a send that is published or rolled back, also one that arrives later.
   */
  synchronized void drop(MessageId id) {
    Staged gone = staged.remove(id);
    if (gone != null) {
      heapBytes -= gone.heapBytes();
      gone.copies().forEach(ConsumerChannel.AckHandle::ack);
    }
  }

  synchronized void rollBack(List<MessageId> ids) {
    anyRolledBack |= open && !ids.isEmpty();
    ids.forEach(this::drop);
  }

  /** Whether a stop with no connection might leave a rolled-back send behind, to be delivered. */
  public synchronized boolean needsConnectionToStop() {
    return anyRolledBack;
  }

  /** What is rolled back must still be dropped, or it would be delivered after the restart. */
  @Override
  protected boolean outlivesFatalError() {
    return true;
  }

  @Override
  protected boolean isWanted() {
    return true;
  }

  @Override
  protected void open(Connection connection, ConsumerChannel channel) throws IOException {
    Duration grace = timeout.multipliedBy(TIMEOUTS_OF_GRACE);
    declare(channel, orphans, grace, QuorumArguments.deadLetteringTo(ServerNames.RELAY, null));
    declare(channel, released, timeout, QuorumArguments.deadLetteringTo("", orphans));
    declare(channel, queue, STAGING_TTL, QuorumArguments.deadLetteringTo("", released));
    consumerCount = 0;
    addConsumers(channel);
  }

  @Override
  protected void work(ConsumerChannel channel) throws IOException {
    addConsumers(channel);
    channel.admitBacklog(true);
  }

  /** A consumer holds at most 65,535 messages, so more are added well before they are needed. */
  private void addConsumers(ConsumerChannel channel) throws IOException {
    for (; consumerCount <= 2L * size() / ConsumerChannel.MAX_PREFETCH; consumerCount++) {
      channel.consume(orphans, ConsumerChannel.MAX_PREFETCH, this::reclaim);
      channel.consume(released, ConsumerChannel.MAX_PREFETCH, this::reclaim);
      channel.consumeUnbudgeted(queue, ConsumerChannel.MAX_PREFETCH, this::hold);
    }
  }

  private synchronized int size() {
    return staged.size();
  }

  private static void declare(
      ConsumerChannel channel, String name, Duration ttl, Map<String, Object> arguments)
      throws IOException {
    arguments.put(QuorumArguments.TTL, ttl.toMillis());
    arguments.put("x-expires", QUEUE_EXPIRY.toMillis());
    Channels.declareDurable(channel.amqp(), name, arguments);
  }

  private synchronized void hold(FetchedMessage fetched) {
    Staged known = staged.get(fetched.message().id());
    if (known == null) {
      fetched.ackHandle().ack();
    } else {
      known.copies().add(fetched.ackHandle());
    }
  }

  /** Stages an orphan again, so that it has the whole grace period at the next outage too. */
  private synchronized void reclaim(FetchedMessage orphan) {
    Optional<PublishTarget> target = StateHeaders.addressOf(orphan.properties());
    if (target.isPresent() && staged.containsKey(orphan.message().id())) {
      orphan.ackHandle().ackAfter(republisher.stage(orphan.message(), target.get(), queue));
    } else {
      orphan.ackHandle().ack();
    }
  }

  /** At a graceful stop. The queues stay if a transaction is still open, as after a crash. */
  @Override
  protected void finish(Connection connection) throws IOException {
    if (size() == 0) {
      for (String name : List.of(queue, released, orphans)) {
        Channels.call(connection, channel -> channel.queueDelete(name));
      }
    }
  }
}
