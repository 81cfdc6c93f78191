package io.warrenmq.runtime.channel;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.subscription.Cancellable;
import io.smallrye.reactive.messaging.MessageConverter;
import io.vertx.core.Vertx;
import io.vertx.core.impl.ContextInternal;
import io.vertx.core.impl.VertxInternal;
import io.warrenmq.runtime.backend.Backend;
import io.warrenmq.runtime.backend.model.Binding;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.channel.consume.ConsumerSpec;
import io.warrenmq.runtime.channel.consume.LateHooks;
import io.warrenmq.runtime.channel.consume.QueuePublisher;
import io.warrenmq.runtime.channel.consume.QueueSubscription;
import io.warrenmq.runtime.channel.produce.ChannelSender;
import io.warrenmq.runtime.channel.produce.EmitterSender;
import io.warrenmq.runtime.channel.produce.OtherConnectorAcks;
import io.warrenmq.runtime.channel.produce.OutgoingSubscriber;
import io.warrenmq.runtime.channel.produce.Overflow;
import io.warrenmq.runtime.channel.threads.BackgroundTasks;
import io.warrenmq.runtime.channel.threads.PoolRetries;
import io.warrenmq.runtime.channel.threads.SharedPool;
import io.warrenmq.runtime.codec.PayloadCodec;
import io.warrenmq.runtime.send.SendBudget;
import io.warrenmq.runtime.support.FatalError;
import io.warrenmq.runtime.support.RateLimitedLog;
import io.warrenmq.runtime.support.Timers;
import io.warrenmq.runtime.telemetry.Telemetry;
import io.warrenmq.runtime.transaction.TransactionLocator;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.eclipse.microprofile.reactive.messaging.OnOverflow;
import org.jboss.logging.Logger;

/** Makes the sources and sinks of one running application, and stops them gracefully. */
public final class ChannelRuntime {
  private static final Logger LOG = Logger.getLogger(ChannelRuntime.class);
  private static final long RESTART_MILLIS = 100;
  private static final long POLL_NANOS = Duration.ofMillis(2).toNanos();

  /**
   * How long a stop waits for acks and confirms when no handler runs and none arrives. They may
   * never come: a handler can keep a message, and an output can wait for a full queue.
   */
  private static final long PATIENCE_NANOS = Duration.ofSeconds(2).toNanos();

  private static final long CHECK_MILLIS = 250;

  /** What a stop may take beyond its time-out, before it is left to itself. */
  private static final Duration STOP_MARGIN = Duration.ofSeconds(3);

  /**
   * The application's limits.
   *
   * @param poolThreads the size of its shared worker pool
   * @param leases the visibility timeout of each queue
   */
  public record Settings(int poolThreads, Function<String, Duration> leases) {}

  private final Backend backend;
  private final PayloadCodec codec;
  private final Telemetry telemetry;
  private final VertxInternal vertx;
  private final List<MessageConverter> converters;
  private final Function<String, Duration> leases;
  private final FatalError fatal;
  private final ClassLoader application = Thread.currentThread().getContextClassLoader();
  private final BackgroundTasks background;
  private final PoolRetries poolRetries;
  private final SharedPool sharedPool;
  private final Timers.Timer check;
  private final LateHooks lateHooks = new LateHooks();
  private final Set<QueueSubscription> consumers = ConcurrentHashMap.newKeySet();
  private final Set<OutgoingSubscriber> windows = ConcurrentHashMap.newKeySet();
  private volatile Cancellable lateStart = () -> {};
  private volatile long hookLimitNanos = Long.MAX_VALUE;
  private volatile boolean started;
  private volatile boolean stopping;

  /** The converters are the application's own, by priority. */
  public ChannelRuntime(
      Backend backend,
      PayloadCodec codec,
      Telemetry telemetry,
      Vertx vertx,
      List<MessageConverter> converters,
      Settings settings,
      FatalError fatal) {
    this.backend = backend;
    this.codec = codec;
    this.telemetry = telemetry;
    this.vertx = (VertxInternal) vertx;
    this.converters = converters;
    this.leases = settings.leases();
    this.fatal = fatal;
    Timers timers = new Timers(fatal);
    background = new BackgroundTasks(timers, fatal);
    poolRetries = new PoolRetries(timers, fatal);
    sharedPool = new SharedPool(settings.poolThreads(), poolRetries, fatal);
    check = timers.create(this::checkConsumers);
  }

  private void checkConsumers() {
    long now = System.nanoTime();
    consumers.forEach(consumer -> consumer.check(now));
    lateHooks.check(now);
    check.start(CHECK_MILLIS);
  }

  public ChannelSender sink(
      String channel, Destination destination, String defaultRoutingKey, boolean enabled) {
    return new ChannelSender(
        backend, codec, telemetry, channel, destination, defaultRoutingKey, enabled);
  }

  /** Makes what the emitters of one channel send through. */
  public EmitterSender outlet(
      ChannelSender sink,
      TransactionLocator transactions,
      OtherConnectorAcks acks,
      SendBudget.Account budget,
      OnOverflow.Strategy strategy,
      long bufferSize) {
    Overflow overflow = new Overflow(strategy, bufferSize, budget, background);
    return new EmitterSender(sink, transactions, acks, budget, overflow, background, fatal);
  }

  /** Makes what one {@code @Outgoing} method sends through. */
  public OutgoingSubscriber window(
      ChannelSender sink, String method, UnaryOperator<Multi<Message<?>>> decorate) {
    OutgoingSubscriber window = new OutgoingSubscriber(sink, method, decorate, background, fatal);
    windows.add(window);
    return window;
  }

  public QueuePublisher source(ConsumerSpec reader) {
    return new QueuePublisher(this, reader, converters, () -> {});
  }

  /** Makes a temporary queue for one subscriber, whose end deletes it. */
  public QueuePublisher temporarySource(ConsumerSpec reader, List<Binding> bindings) {
    var declared =
        backend
            .declareTemporary(reader.queue(), bindings)
            .exceptionally(
                failure -> {
                  LOG.error("A temporary queue could not be made", failure);
                  return null;
                });
    return new QueuePublisher(
        this,
        reader,
        converters,
        () -> {
          var unused =
              declared.thenCompose(made -> backend.administration().delete(reader.queue()));
        });
  }

  /** Subscribes to a method's stream again after each such failure, until the stop. */
  public Multi<Message<?>> restarting(
      String method, Multi<Message<?>> stream, Predicate<Throwable> passing) {
    RateLimitedLog failures = new RateLimitedLog(Logger.Level.ERROR);
    return stream
        .onFailure(passing)
        .call(
            failure -> {
              failures.log(failure, () -> "The stream of " + method + " failed, and starts again");
              return Uni.createFrom()
                  .emitter(pause -> background.after(RESTART_MILLIS, () -> pause.complete(null)));
            })
        .onFailure(failure -> stopping)
        .recoverWithCompletion()
        .onFailure(passing)
        .retry()
        .indefinitely();
  }

  /** Calls {@link #start} after this long, unless someone else has by then. */
  public void startWithin(Duration limit) {
    lateStart = background.after(limit.toMillis(), this::start);
  }

  /** Lets deliveries begin, once every emitter that a handler may use is connected. */
  public void start() {
    lateStart.cancel();
    started = true;
    check.start(CHECK_MILLIS);
    consumers.forEach(QueueSubscription::signal);
  }

  /** From now on a hook is cut off after this long, even if its queue's lease is longer. */
  public void limitHooksTo(Duration limit) {
    hookLimitNanos = NANOSECONDS.convert(limit);
  }

  /**
   * Hands out no more messages, and lets running handlers and their outputs finish. What is left
   * after the time-out is cut off and given back, and spends no attempt.
   */
  public void stop(Duration timeout) {
    // On another thread, since it runs the application's code, which may block for good.
    CompletableFuture<Void> stopped = new CompletableFuture<>();
    try {
      background.fork(
          () -> {
            try {
              drain(timeout);
            } finally {
              stopped.complete(null);
            }
          });
      stopped.get(NANOSECONDS.convert(timeout.plus(STOP_MARGIN)), NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (ExecutionException | TimeoutException | OutOfMemoryError e) {
      LOG.warn("The channels did not stop in time; what they hold is given back", e);
    } finally {
      lateHooks.close();
      background.retire();
    }
  }

  private void drain(Duration timeout) {
    long deadline = System.nanoTime() + NANOSECONDS.convert(timeout);
    try {
      backend.stopDeliveries().join();
    } catch (RuntimeException failure) {
      LOG.debug("The back end has stopped already", failure);
    }
    stopping = true;
    consumers.forEach(QueueSubscription::signal);
    awaitNone(() -> consumers.stream().mapToInt(QueueSubscription::unsettled).sum(), deadline);
    consumers.forEach(consumer -> consumer.stop("the application stops"));
    windows.forEach(OutgoingSubscriber::stop);
    awaitNone(() -> windows.stream().mapToInt(OutgoingSubscriber::unconfirmed).sum(), deadline);
  }

  private void awaitNone(IntSupplier open, long deadline) {
    int least = Integer.MAX_VALUE;
    long progress = System.nanoTime();
    for (int left = open.getAsInt(); left > 0; left = open.getAsInt()) {
      long now = System.nanoTime();
      if (left < least || consumers.stream().anyMatch(QueueSubscription::isBusy)) {
        least = left;
        progress = now;
      }
      if (now - deadline >= 0 || now - progress > PATIENCE_NANOS) {
        return;
      }
      LockSupport.parkNanos(POLL_NANOS);
    }
  }

  public ContextInternal newEventLoopContext() {
    return vertx.createEventLoopContext(vertx.getEventLoopGroup().next(), null, application);
  }

  public boolean isStarted() {
    return started;
  }

  public boolean isStopping() {
    return stopping;
  }

  public Backend backend() {
    return backend;
  }

  public PayloadCodec codec() {
    return codec;
  }

  public SharedPool sharedPool() {
    return sharedPool;
  }

  public PoolRetries poolRetries() {
    return poolRetries;
  }

  public FatalError fatal() {
    return fatal;
  }

  public Duration leaseOf(String queue) {
    return leases.apply(queue);
  }

  public Telemetry telemetry() {
    return telemetry;
  }

  public BackgroundTasks background() {
    return background;
  }

  public long hookLimitNanos() {
    return hookLimitNanos;
  }

  public LateHooks lateHooks() {
    return lateHooks;
  }

  public Set<QueueSubscription> consumers() {
    return consumers;
  }
}
