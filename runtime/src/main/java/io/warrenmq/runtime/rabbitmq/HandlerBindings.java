package io.warrenmq.runtime.rabbitmq;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.GetResponse;
import com.rabbitmq.client.ShutdownSignalException;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.amqp091.Tables;
import io.warrenmq.runtime.backend.model.Binding;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.backend.model.Topology;
import io.warrenmq.runtime.rabbitmq.connection.Channels;
import io.warrenmq.runtime.rabbitmq.connection.RabbitErrors;
import io.warrenmq.runtime.rabbitmq.connection.RabbitSettings;
import io.warrenmq.runtime.rabbitmq.connection.ReconnectingConnection;
import io.warrenmq.runtime.rabbitmq.message.PublishTarget;
import io.warrenmq.runtime.rabbitmq.message.RabbitMessageFactory;
import io.warrenmq.runtime.rabbitmq.message.ServerNames;
import io.warrenmq.runtime.rabbitmq.publish.ConfirmingPublisher;
import io.warrenmq.runtime.rabbitmq.publish.PendingPublish;
import io.warrenmq.runtime.rabbitmq.publish.Republisher;
import io.warrenmq.runtime.rabbitmq.topology.QuorumArguments;
import io.warrenmq.runtime.rabbitmq.topology.TopologyDeclarer;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jboss.logging.Logger;

/**
 * Unbinds the queue of a broadcast's handler that has been renamed or removed, so that it does not
 * grow for ever. AMQP cannot list bindings, so the instances of an application keep those of their
 * handlers as messages in a queue that bears the application's name.
 *
 * <p>A queue is unbound only by a running instance of the same application that has other handlers
 * on that channel, and only once nothing has read the queue for a while. So neither an application
 * that is down nor the old version in a rolling update loses a message. Only the administration
 * connection's thread calls it.
 */
final class HandlerBindings implements ReconnectingConnection.Work {

  private static final Logger LOG = Logger.getLogger(HandlerBindings.class);

  /**
   * A queue is unbound once it has had no consumer for this many timeouts. A disconnected instance
   * counts as dead after the same time.
   */
  private static final int TIMEOUTS_UNREAD = 3;

  private static final int TIMEOUTS_BETWEEN_IDLE_SCANS = 6;

  /** One binding of a handler's queue, whose name begins with the stem. */
  private record Entry(
      String stem, String exchange, String queue, String key, Map<String, Object> arguments) {
    static Optional<Entry> of(BasicProperties properties) {
      Map<String, Object> headers = Tables.read(properties.getHeaders());
      Map<String, Object> arguments = new HashMap<>();
      if (headers.get("arguments") instanceof Map<?, ?> table) {
        table.forEach((name, value) -> arguments.put(String.valueOf(name), value));
      }
      return headers.get("stem") instanceof String stem
              && headers.get("exchange") instanceof String exchange
              && headers.get("queue") instanceof String queue
              && headers.get("key") instanceof String key
          ? Optional.of(new Entry(stem, exchange, queue, key, arguments))
          : Optional.empty();
    }

    Envelope envelope() {
      OutgoingMetadata.Builder metadata = OutgoingMetadata.builder();
      Map.of("stem", stem, "exchange", exchange, "queue", queue, "key", key, "arguments", arguments)
          .forEach(metadata::withHeader);
      return Envelope.of(new byte[0], null, "", metadata.build());
    }
  }

  private final String registry;
  private final Duration timeout;
  private final ConfirmingPublisher publisher;
  private final RabbitMessageFactory messageFactory;
  private final Republisher republisher;
  private final Map<Entry, Long> unreadSinceNanos = new HashMap<>();
  private Topology topology = new Topology(Set.of(), Map.of(), Set.of());
  private long nextScanNanos;
  private boolean warned;
  private volatile boolean stopped;

  HandlerBindings(
      RabbitSettings settings,
      ConfirmingPublisher publisher,
      RabbitMessageFactory messageFactory,
      Republisher republisher) {
    this.registry = ServerNames.handlersOf(settings.clientName());
    this.timeout = settings.timeout();
    this.publisher = publisher;
    this.messageFactory = messageFactory;
    this.republisher = republisher;
  }

  void declared(Topology declared) {
    topology = declared;
    nextScanNanos = System.nanoTime();
  }

  /** Any thread may call it. */
  void stop() {
    stopped = true;
  }

  /** No instance can consume during an outage, so that time does not count as unread. */
  @Override
  public void disconnected() {
    unreadSinceNanos.clear();
  }

  @Override
  public void runOnce(Connection connection) throws IOException {

    if (stopped
        || topology.handlerQueues().isEmpty()
        || System.nanoTime() - nextScanNanos < 0
        || publisher.problem() != null) {
      return;
    }
    boolean anyObsolete = true;
    try {
      anyObsolete = Channels.call(connection, channel -> scan(connection, channel));
      warned = false;
    } catch (IOException | ShutdownSignalException | WarrenException e) {
      if (!warned && !stopped && connection.isOpen()) {
        warned = true;
        LOG.warnf(
            "Warren cannot check for the queues of renamed handlers, and keeps trying: %s",
            RabbitErrors.describe(e));
      }
    }
    nextScanNanos =
        System.nanoTime() + timeout.toNanos() * (anyObsolete ? 1 : TIMEOUTS_BETWEEN_IDLE_SCANS);
  }

  /** Rewrites the stored entries without duplicates, and says whether an obsolete one is left. */
  private boolean scan(Connection connection, Channel channel) throws IOException {
    int count =
        Channels.declareDurable(channel, registry, QuorumArguments.quorum()).getMessageCount();
    Set<Entry> entries = ownEntries();
    long lastTag = 0;
    GetResponse next;
    for (int i = 0; i < count && (next = channel.basicGet(registry, false)) != null; i++) {
      Entry.of(next.getProps()).ifPresent(entries::add);
      lastTag = next.getEnvelope().getDeliveryTag();
    }
    for (Entry entry : List.copyOf(entries)) {
      if (isObsolete(entry) && unbindIfUnread(connection, entry)) {
        entries.remove(entry);
        unreadSinceNanos.remove(entry);
      }
    }
    store(entries);
    if (lastTag > 0) {
      channel.basicAck(lastTag, true);
    }
    return entries.stream().anyMatch(this::isObsolete);
  }

  private Set<Entry> ownEntries() {
    Set<Entry> own = new HashSet<>();
    for (Binding binding : topology.bindings()) {
      String stem = topology.handlerQueues().get(binding.queue());
      if (stem != null) {
        own.add(
            new Entry(
                stem,
                binding.exchange(),
                binding.queue(),
                binding.key(),
                TopologyDeclarer.argumentsOf(binding)));
      }
    }
    return own;
  }

  private boolean isObsolete(Entry entry) {
    return topology.handlerQueues().containsValue(entry.stem())
        && topology.exchanges().containsKey(entry.exchange())
        && !topology.queues().contains(entry.queue());
  }

  /** Says whether the binding is gone. */
  private boolean unbindIfUnread(Connection connection, Entry entry) throws IOException {
    AMQP.Queue.DeclareOk counts = Channels.queueCounts(connection, entry.queue()).orElse(null);
    if (counts == null) {
      return true;
    }
    if (counts.getConsumerCount() > 0) {
      unreadSinceNanos.remove(entry);
      return false;
    }
    long now = System.nanoTime();
    if (now - unreadSinceNanos.computeIfAbsent(entry, first -> now)
        < TIMEOUTS_UNREAD * timeout.toNanos()) {
      return false;
    }
    Channels.call(
        connection,
        channel ->
            channel.queueUnbind(entry.queue(), entry.exchange(), entry.key(), entry.arguments()));
    LOG.warnf(
        "Removed the binding of %s to %s, since the application no longer has its handler. The queue is kept with %d waiting",
        Destination.queue(entry.queue()),
        Destination.exchange(entry.exchange()),
        counts.getMessageCount());
    return true;
  }

  /**
   * Uses the publishing connection, since a RabbitMQ alarm blocks any connection that publishes.
   */
  private void store(Set<Entry> entries) {
    PublishTarget target = PublishTarget.toQueue(registry);
    CompletableFuture<?>[] confirms =
        entries.stream()
            .map(entry -> messageFactory.of(target.destination(), entry.envelope()))
            .map(message -> republisher.publish(message, target, PendingPublish.Kind.MOVE))
            .toArray(CompletableFuture[]::new);
    RabbitErrors.join(
        CompletableFuture.allOf(confirms).orTimeout(timeout.toMillis(), TimeUnit.MILLISECONDS));
  }
}
