package io.warrenmq.runtime.rabbitmq;

import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Administration;
import io.warrenmq.runtime.backend.Backend;
import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.Sender;
import io.warrenmq.runtime.backend.Subscription;
import io.warrenmq.runtime.backend.Transaction;
import io.warrenmq.runtime.backend.WhenFull;
import io.warrenmq.runtime.backend.ability.Abilities;
import io.warrenmq.runtime.backend.ability.MessageImport;
import io.warrenmq.runtime.backend.metrics.Monitor;
import io.warrenmq.runtime.backend.model.Binding;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.StoredMessage;
import io.warrenmq.runtime.backend.model.Topology;
import io.warrenmq.runtime.backend.policy.DeadLetterLog;
import io.warrenmq.runtime.support.FatalError;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** The back end on a RabbitMQ cluster. It assembles the parts of this package. */
public final class RabbitBackend implements Backend {
  private static final Logger LOG = Logger.getLogger(RabbitBackend.class);

  private final Duration timeout;
  private final TopologyDeclarer catalog;
  private final RabbitMessageFactory parcels;
  private final ConfirmingPublisher publisher;
  private final Republisher router;
  private final ConsumingConnection consumers;
  private final DueMessageRouter relay;
  private final TransactionStaging parking;
  private final ReconnectingConnection administrationLink;
  private final Administration administration;
  private final CrashIsolation.Dock dock = new CrashIsolation.Dock();
  private final Map<String, QueueConsumer> inboxes = new ConcurrentHashMap<>();
  private final HandlerBindings handlerBindings;
  private final FatalError fatal = new FatalError();
  private final DeadLetterLog deadLetterLog = new DeadLetterLog(LOG);
  private final Ticker timer = new Ticker(this::tick, fatal);
  private long logPeriodStartNanos = System.nanoTime();

  private final Abilities abilities = Restrictions.ABILITIES.with(MessageImport.class, this::adopt);
  private volatile boolean stopping;

  private RabbitBackend(RabbitSettings settings) {
    StateHeaders format = new StateHeaders();
    ConsumerChannels taps = new ConsumerChannels(format, fatal);
    timeout = settings.timeout();
    catalog = new TopologyDeclarer(settings.policies());
    parcels = new RabbitMessageFactory(format, settings.maxMessageBytes());
    publisher = new ConfirmingPublisher(settings, catalog, fatal);
    router = new Republisher(publisher, catalog, deadLetterLog);
    consumers = new ConsumingConnection(settings, taps, fatal);
    relay = new DueMessageRouter(router);
    parking = new TransactionStaging(settings, consumers, publisher, router, fatal);
    handlerBindings = new HandlerBindings(settings, publisher, parcels, router);
    administrationLink =
        new ReconnectingConnection("administration", settings, fatal, handlerBindings);
    administration =
        new RabbitAdministration(administrationLink, taps, catalog, router, this::deleteTemporary);
  }

  /**
   * Connects and declares the ladder, and blocks until that is done.
   *
   * @throws WarrenException if RabbitMQ is too old, refuses the login, or does not answer within
   *     the timeout
   */
  public static RabbitBackend open(RabbitSettings settings) {
    RabbitBackend backend = new RabbitBackend(settings);
    try {
      backend.timer.start();
      backend.links().forEach(link -> RabbitErrors.join(link.start()));
      backend.consumers.add(backend.relay);
      return backend;
    } catch (RuntimeException | Error e) {
      backend.close();
      throw e;
    }
  }

  private List<ReconnectingConnection> links() {
    return List.of(publisher.link(), consumers.link(), administrationLink);
  }

  private void tick() {
    if (fatal.isRecorded()) {
      failCallers();
    }
    long now = System.nanoTime();
    publisher.tick(now);
    links().forEach(link -> link.expireCalls(now));
    if (TimeUnit.NANOSECONDS.toMicros(now - logPeriodStartNanos) > DeadLetterLog.PERIOD_MICROS) {
      logPeriodStartNanos = now;
      deadLetterLog.endPeriod();
    }
    inboxes.values().forEach(inbox -> inbox.tick(now));
  }

  /** Repeated at each tick, since it may itself run out of heap. */
  private void failCallers() {
    publisher.abort();
    links().forEach(ReconnectingConnection::failCalls);
    administrationLink.abort();
    consumers.link().wake();
  }

  /** Why this instance cannot send or receive just now; empty if it can. It does not block. */
  public Optional<String> unreadyReason() {
    return Optional.ofNullable(publisher.problem())
        .or(() -> Optional.ofNullable(consumers.problem()));
  }

  @Override
  public CompletableFuture<Void> declare(Topology topology) {
    return administrationLink
        .call(
            connection -> {
              catalog.declare(connection, topology);
              return topology;
            })
        .thenRun(() -> {});
  }

  /** Removes none at once, since another instance may still want a binding. */
  @Override
  public CompletableFuture<List<Binding>> prune(Topology declared) {
    return administrationLink.call(
        connection -> {
          handlerBindings.declared(declared);
          return List.of();
        });
  }

  @Override
  public CompletableFuture<Void> declareTemporary(String queue, List<Binding> bindings) {
    QueueConsumer inbox = newInbox(queue, new TemporaryQueue(queue, bindings, catalog));
    inboxes.put(queue, inbox);
    catalog.temporaryNames().put(queue, TemporaryQueue.newServerName());
    CompletableFuture<Void> declared = consumers.open(inbox);
    publisher.await(declared);
    return declared;
  }

  private CompletableFuture<Void> deleteTemporary(String queue) {
    String serverName = catalog.temporaryNames().remove(queue);
    QueueConsumer inbox = inboxes.remove(queue);
    if (serverName == null || inbox == null) {
      return CompletableFuture.completedFuture(null);
    }
    inbox.close();
    catalog.forget(queue);
    return consumers.remove(inbox, serverName);
  }

  private QueueConsumer newInbox(String queue, @Nullable TemporaryQueue temporary) {
    QueueConsumer inbox =
        new QueueConsumer(queue, temporary, catalog, router, consumers.link(), dock, fatal);
    if (stopping) {
      inbox.stop();
    }
    return inbox;
  }

  @Override
  public Sender sender(Destination destination, WhenFull whenFull) {
    PendingPublish.Kind kind =
        whenFull == WhenFull.WAIT ? PendingPublish.Kind.PATIENT_SEND : PendingPublish.Kind.SEND;
    try {
      TopologyDeclarer.checkName(destination);
    } catch (WarrenException e) {
      return (envelope, confirm) -> confirm.refused(e);
    }
    return (envelope, confirm) -> {
      RabbitMessage parcel;
      try {
        parcel = parcels.of(envelope);
      } catch (RuntimeException | OutOfMemoryError e) {
        confirm.refused(RabbitErrors.asWarren(e));
        return;
      }
      publisher.submit(
          new PendingPublish(parcel, router.routeTo(destination), kind, null, confirm));
    };
  }

  @Override
  public Subscription subscribe(String queue, int prefetch, Consumer<Delivery> receiver) {
    QueueConsumer inbox =
        inboxes.computeIfAbsent(
            queue,
            name -> {
              QueueConsumer made = newInbox(name, null);
              consumers.add(made);
              return made;
            });
    return inbox.subscribe(prefetch, receiver);
  }

  private CompletableFuture<Void> adopt(StoredMessage message) {
    Destination to = message.destination();
    return administrationLink
        .call(
            connection -> {
              if (to.isQueue() && message.death() != null) {
                catalog.requireDeadLetterQueue(connection, to.name());
              } else if (to.isQueue()) {
                catalog.require(connection, to);
              }
              return router.routeTo(to);
            })
        .thenCompose(
            route ->
                router
                    .forward(RabbitMessageFactory.adopted(message), route)
                    .orTimeout(timeout.toMillis(), TimeUnit.MILLISECONDS));
  }

  @Override
  public Transaction join() {
    return new RabbitTransaction(parcels, parking, router, timeout, fatal);
  }

  @Override
  public Administration administration() {
    return administration;
  }

  @Override
  public Monitor monitor() {
    return new RabbitMonitor(this, fatal, catalog, inboxes.values());
  }

  @Override
  public Abilities abilities() {
    return abilities;
  }

  @Override
  public CompletableFuture<Void> stopDeliveries() {
    stopping = true;
    relay.stop();
    handlerBindings.stop();
    inboxes.values().forEach(QueueConsumer::stop);
    return CompletableFuture.completedFuture(null);
  }

  /** Publishing ends first, because an ack may be waiting for a copy's confirm. */
  @Override
  public void close() {
    // Each step is bounded in time, and runs even if an earlier one has thrown.
    fatal.guard(this::releaseDeliveries);
    fatal.guard(publisher::close);
    fatal.guard(this::closeConsumers);
    fatal.guard(() -> administrationLink.close(timeout));
    timer.stop();
    links().forEach(ReconnectingConnection::abort);
    deadLetterLog.endPeriod();
  }

  private void releaseDeliveries() {
    var unused = stopDeliveries();
    inboxes.values().forEach(QueueConsumer::close);
  }

  private void closeConsumers() {
    if (parking.needsConnectionToStop()) {
      consumers.link().awaitConnection();
    }
    consumers.link().close(timeout);
  }
}
