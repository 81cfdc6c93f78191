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
import io.warrenmq.runtime.rabbitmq.connection.RabbitErrors;
import io.warrenmq.runtime.rabbitmq.connection.RabbitSettings;
import io.warrenmq.runtime.rabbitmq.connection.ReconnectingConnection;
import io.warrenmq.runtime.rabbitmq.consume.ConsumerChannels;
import io.warrenmq.runtime.rabbitmq.consume.ConsumingConnection;
import io.warrenmq.runtime.rabbitmq.consume.CrashIsolation;
import io.warrenmq.runtime.rabbitmq.consume.DueMessageRouter;
import io.warrenmq.runtime.rabbitmq.consume.QueueConsumer;
import io.warrenmq.runtime.rabbitmq.message.RabbitMessage;
import io.warrenmq.runtime.rabbitmq.message.RabbitMessageFactory;
import io.warrenmq.runtime.rabbitmq.message.Restrictions;
import io.warrenmq.runtime.rabbitmq.message.ServerNames;
import io.warrenmq.runtime.rabbitmq.message.StateHeaders;
import io.warrenmq.runtime.rabbitmq.publish.ConfirmingPublisher;
import io.warrenmq.runtime.rabbitmq.publish.PendingPublish;
import io.warrenmq.runtime.rabbitmq.publish.Republisher;
import io.warrenmq.runtime.rabbitmq.topology.TemporaryQueue;
import io.warrenmq.runtime.rabbitmq.topology.TopologyDeclarer;
import io.warrenmq.runtime.rabbitmq.transaction.RabbitTransaction;
import io.warrenmq.runtime.rabbitmq.transaction.TransactionStaging;
import io.warrenmq.runtime.support.FatalError;
import io.warrenmq.runtime.support.Timers;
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

/** The back end on a RabbitMQ cluster. It assembles the layers below this package. */
public final class RabbitBackend implements Backend {
  private static final Logger LOG = Logger.getLogger(RabbitBackend.class);
  private static final long TICK_MILLIS = 100;

  private final Duration timeout;
  private final TopologyDeclarer declarer;
  private final RabbitMessageFactory messageFactory;
  private final ConfirmingPublisher publisher;
  private final Republisher republisher;
  private final ConsumingConnection consumers;
  private final DueMessageRouter dueMessageRouter;
  private final TransactionStaging staging;
  private final ReconnectingConnection administrationThread;
  private final Administration administration;
  private final CrashIsolation.Slot slot = new CrashIsolation.Slot();
  private final Map<String, QueueConsumer> queueConsumers = new ConcurrentHashMap<>();
  private final HandlerBindings handlerBindings;
  private final FatalError fatal = new FatalError();
  private final DeadLetterLog deadLetterLog = new DeadLetterLog(LOG);
  private final Timers timers;
  private final Timers.Timer ticker;
  private long logPeriodStartNanos = System.nanoTime();

  private final Abilities abilities = Restrictions.ABILITIES.with(MessageImport.class, this::adopt);
  private volatile boolean stopping;

  private RabbitBackend(RabbitSettings settings) {
    StateHeaders stateHeaders = new StateHeaders();
    ConsumerChannels channels = new ConsumerChannels(stateHeaders, fatal);
    timeout = settings.timeout();
    declarer = new TopologyDeclarer(settings.policies());
    messageFactory = new RabbitMessageFactory(stateHeaders, settings.maxMessageBytes());
    publisher = new ConfirmingPublisher(settings, declarer, fatal);
    republisher = new Republisher(publisher, declarer, deadLetterLog);
    consumers = new ConsumingConnection(settings, channels, fatal);
    dueMessageRouter = new DueMessageRouter(republisher);
    staging = new TransactionStaging(settings, consumers, publisher, republisher, fatal);
    handlerBindings = new HandlerBindings(settings, publisher, messageFactory, republisher);
    administrationThread =
        new ReconnectingConnection("administration", settings, fatal, handlerBindings);
    administration =
        new RabbitAdministration(
            administrationThread, channels, declarer, republisher, this::deleteTemporary);
    timers = new Timers(fatal);
    ticker = timers.create(this::tick);
  }

  /**
   * Connects and declares the delay queues, and blocks until that is done.
   *
   * @throws WarrenException if RabbitMQ is too old, refuses the login, or does not answer within
   *     the timeout
   */
  public static RabbitBackend open(RabbitSettings settings) {
    RabbitBackend backend = new RabbitBackend(settings);
    try {
      backend.ticker.start(TICK_MILLIS);
      backend.connectionThreads().forEach(thread -> RabbitErrors.join(thread.start()));
      backend.consumers.add(backend.dueMessageRouter);
      return backend;
    } catch (RuntimeException | Error e) {
      backend.close();
      throw e;
    }
  }

  private List<ReconnectingConnection> connectionThreads() {
    return List.of(
        publisher.connectionThread(), consumers.connectionThread(), administrationThread);
  }

  /** Records an Error as fatal, since {@link Timers} would only run the tick again. */
  private void tick() {
    try {
      checkTimeouts();
    } catch (RuntimeException e) {
      LOG.error("A callback failed on Warren's timer", e);
    } catch (Error e) {
      fatal.record(e);
    }
    ticker.start(TICK_MILLIS);
  }

  private void checkTimeouts() {
    if (fatal.isRecorded()) {
      failCallers();
    }
    long now = System.nanoTime();
    publisher.tick(now);
    connectionThreads().forEach(thread -> thread.expireCalls(now));
    if (TimeUnit.NANOSECONDS.toMicros(now - logPeriodStartNanos) > DeadLetterLog.PERIOD_MICROS) {
      logPeriodStartNanos = now;
      deadLetterLog.endPeriod();
    }
    queueConsumers.values().forEach(consumer -> consumer.dispatcher().expireLeases(now));
  }

  /** Repeated at each tick, since it may itself run out of heap. */
  private void failCallers() {
    publisher.abort();
    connectionThreads().forEach(ReconnectingConnection::failCalls);
    administrationThread.abort();
    consumers.connectionThread().wake();
  }

  /** Why this instance cannot send or receive just now; empty if it can. It does not block. */
  public Optional<String> unreadyReason() {
    return Optional.ofNullable(publisher.problem())
        .or(() -> Optional.ofNullable(consumers.problem()));
  }

  @Override
  public CompletableFuture<Void> declare(Topology topology) {
    return administrationThread.execute(connection -> declarer.declare(connection, topology));
  }

  /** Removes no binding at once, since another instance may still need it. */
  @Override
  public CompletableFuture<List<Binding>> prune(Topology declared) {
    return administrationThread.call(
        connection -> {
          handlerBindings.declared(declared);
          return List.of();
        });
  }

  @Override
  public CompletableFuture<Void> declareTemporary(String queue, List<Binding> bindings) {
    QueueConsumer consumer = newConsumer(queue, new TemporaryQueue(queue, bindings, declarer));
    queueConsumers.put(queue, consumer);
    declarer.temporaryNames().put(queue, ServerNames.newTemporaryQueue());
    CompletableFuture<Void> declared = consumers.open(consumer);
    publisher.await(declared);
    return declared;
  }

  private CompletableFuture<Void> deleteTemporary(String queue) {
    String serverName = declarer.temporaryNames().remove(queue);
    QueueConsumer consumer = queueConsumers.remove(queue);
    if (serverName == null || consumer == null) {
      return CompletableFuture.completedFuture(null);
    }
    consumer.dispatcher().close();
    declarer.forget(queue);
    return consumers.remove(consumer, serverName);
  }

  private QueueConsumer newConsumer(String queue, @Nullable TemporaryQueue temporary) {
    QueueConsumer consumer =
        new QueueConsumer(
            queue, temporary, declarer, republisher, consumers.connectionThread(), slot, fatal);
    if (stopping) {
      consumer.dispatcher().stop();
    }
    return consumer;
  }

  @Override
  public Sender sender(Destination destination, WhenFull whenFull) {
    PendingPublish.Kind kind =
        whenFull == WhenFull.WAIT ? PendingPublish.Kind.WAITING_SEND : PendingPublish.Kind.SEND;
    try {
      ServerNames.check(destination);
    } catch (WarrenException e) {
      return (envelope, confirm) -> confirm.refused(e);
    }
    return (envelope, confirm) -> {
      RabbitMessage message;
      try {
        message = messageFactory.of(destination, envelope);
      } catch (RuntimeException | OutOfMemoryError e) {
        confirm.refused(RabbitErrors.asWarren(e));
        return;
      }
      publisher.submit(
          new PendingPublish(message, republisher.targetFor(destination), kind, null, confirm));
    };
  }

  @Override
  public Subscription subscribe(String queue, int prefetch, Consumer<Delivery> receiver) {
    QueueConsumer consumer =
        queueConsumers.computeIfAbsent(
            queue,
            name -> {
              QueueConsumer made = newConsumer(name, null);
              consumers.add(made);
              return made;
            });
    return consumer.dispatcher().subscribe(prefetch, receiver);
  }

  private CompletableFuture<Void> adopt(StoredMessage message) {
    Destination to = message.destination();
    return administrationThread
        .call(
            connection -> {
              if (to.isQueue() && message.death() != null) {
                declarer.requireDeadLetterQueue(connection, to.name());
              } else if (to.isQueue()) {
                declarer.require(connection, to);
              }
              return republisher.targetFor(to);
            })
        .thenCompose(
            target ->
                republisher
                    .forward(RabbitMessageFactory.adopted(message), target)
                    .orTimeout(timeout.toMillis(), TimeUnit.MILLISECONDS));
  }

  @Override
  public Transaction join() {
    return new RabbitTransaction(messageFactory, staging, republisher, timeout, fatal);
  }

  @Override
  public Administration administration() {
    return administration;
  }

  @Override
  public Monitor monitor() {
    return new RabbitMonitor(
        administration, this::unreadyReason, fatal, declarer, queueConsumers.values());
  }

  @Override
  public Abilities abilities() {
    return abilities;
  }

  @Override
  public CompletableFuture<Void> stopDeliveries() {
    stopping = true;
    dueMessageRouter.stop();
    handlerBindings.stop();
    queueConsumers.values().forEach(consumer -> consumer.dispatcher().stop());
    return CompletableFuture.completedFuture(null);
  }

  /** Publishing ends first, because an ack may be waiting for a copy's confirm. */
  @Override
  public void close() {
    // Each step is bounded in time, and runs even if an earlier one has thrown.
    fatal.guard(this::releaseDeliveries);
    fatal.guard(publisher::close);
    fatal.guard(this::closeConsumers);
    fatal.guard(() -> administrationThread.close(timeout));
    timers.close();
    connectionThreads().forEach(ReconnectingConnection::abort);
    deadLetterLog.endPeriod();
  }

  private void releaseDeliveries() {
    var unused = stopDeliveries();
    queueConsumers.values().forEach(consumer -> consumer.dispatcher().close());
  }

  private void closeConsumers() {
    if (staging.needsConnectionToStop()) {
      consumers.connectionThread().awaitConnection();
    }
    consumers.connectionThread().close(timeout);
  }
}
