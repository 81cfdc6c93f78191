package io.warrenmq.runtime.channel.consume;

import io.smallrye.mutiny.Multi;
import io.vertx.core.Context;
import io.warrenmq.Feature;
import io.warrenmq.runtime.backend.Backend;
import io.warrenmq.runtime.backend.model.Binding;
import io.warrenmq.runtime.channel.consume.QueueSubscription.Phase;
import io.warrenmq.runtime.channel.threads.BackgroundTasks;
import io.warrenmq.runtime.channel.threads.SharedPool;
import io.warrenmq.runtime.support.RateLimitedLog;
import io.warrenmq.runtime.telemetry.StuckHooks;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.jboss.logging.Logger;

/** Makes the application's subscriptions to queues, and starts, checks and stops them together. */
public final class IncomingChannels {
  private static final Logger LOG = Logger.getLogger(IncomingChannels.class);

  private final Backend backend;
  private final Function<Type, MessageReader> readers;
  private final Function<String, Duration> leases;
  private final Supplier<Context> eventLoops;
  private final SharedPool sharedPool;
  private final BackgroundTasks background;
  private final HookTimeouts hookTimeouts = new HookTimeouts();
  private final Set<QueueSubscription> subscriptions = ConcurrentHashMap.newKeySet();
  private volatile Phase phase = Phase.STARTING;

  public IncomingChannels(
      Backend backend,
      Function<Type, MessageReader> readers,
      Function<String, Duration> leases,
      Supplier<Context> eventLoops,
      SharedPool sharedPool,
      BackgroundTasks background) {
    this.backend = backend;
    this.readers = readers;
    this.leases = leases;
    this.eventLoops = eventLoops;
    this.sharedPool = sharedPool;
    this.background = background;
  }

  public ChannelPause newPause(boolean paused) {
    return new ChannelPause(paused, () -> subscriptions.forEach(QueueSubscription::signal));
  }

  public QueuePublisher publisher(ConsumerSpec spec) {
    return publisher(spec, () -> {});
  }

  /** Makes a temporary queue for one subscriber, whose end deletes it. */
  public QueuePublisher temporaryPublisher(ConsumerSpec spec, List<Binding> bindings) {
    var declared =
        backend
            .declareTemporary(spec.queue(), bindings)
            .exceptionally(
                failure -> {
                  LOG.error("A temporary queue could not be made", failure);
                  return null;
                });
    return publisher(
        spec,
        () -> {
          var unused = declared.thenCompose(made -> backend.administration().delete(spec.queue()));
        });
  }

  private QueuePublisher publisher(ConsumerSpec spec, Runnable onClose) {
    MessageReader reader = readers.apply(spec.payloadType());
    RateLimitedLog failures = new RateLimitedLog(Logger.Level.WARN);
    boolean extendsLeases = backend.supports(Feature.EXTEND_LEASE);
    Duration lease = leases.apply(spec.queue());
    Function<OpenAttempts.Owner, OpenAttempts> attempts =
        owner -> new OpenAttempts(spec, owner, failures, extendsLeases, hookTimeouts, lease);
    return new QueuePublisher(
        reader,
        subscriber -> {
          Context eventLoop = eventLoops.get();
          Executor turns = turnsOf(spec, eventLoop);
          QueueSubscription subscription =
              new QueueSubscription(
                  backend, reader, attempts, subscriber, eventLoop, turns, () -> phase, background);
          subscriptions.add(subscription);
          subscription.whenClosed(() -> subscriptions.remove(subscription));
          subscription.whenClosed(onClose);
          return subscription;
        });
  }

  private Executor turnsOf(ConsumerSpec spec, Context eventLoop) {
    return spec.runsOnWorker()
        ? turn -> sharedPool.execute(spec.owner(), spec.queue(), eventLoop, turn)
        : turn -> eventLoop.runOnContext(ignored -> turn.run());
  }

  /** Feeds a stream method from an in-memory channel that Warren's messages pass through. */
  public RestartableInput restartableInput(
      Multi<Message<?>> channel, Consumer<Throwable> onChannelFailure) {
    return new RestartableInput(
        channel,
        onChannelFailure,
        () -> subscriptions.stream().flatMap(it -> it.attempts.idle().stream()));
  }

  public synchronized void start() {
    if (phase == Phase.STARTING) {
      enter(Phase.RUNNING);
    }
  }

  /** Completes the streams, so that they flush what they have gathered. */
  public synchronized void beginStop() {
    enter(Phase.STOPPING);
  }

  private void enter(Phase next) {
    phase = next;
    subscriptions.forEach(QueueSubscription::signal);
  }

  public boolean isStopping() {
    return phase == Phase.STOPPING;
  }

  /** Repairs broken subscriptions and cuts off hooks. Call it a few times a second. */
  public void check() {
    long now = System.nanoTime();
    subscriptions.forEach(subscription -> subscription.check(now));
    hookTimeouts.checkOrphans(now);
  }

  public StuckHooks stuckHooks() {
    return hookTimeouts::stuckQueues;
  }

  public void limitHooksTo(Duration limit) {
    hookTimeouts.limitTo(limit);
  }

  public int unsettled() {
    return subscriptions.stream().mapToInt(it -> it.attempts.claimed()).sum();
  }

  /** Whether the application is still working on a message. */
  public boolean isBusy() {
    return subscriptions.stream().anyMatch(it -> it.attempts.isBusy());
  }

  /** Cuts off what still runs, and gives back all that is unsettled. */
  public void cutOff() {
    subscriptions.forEach(subscription -> subscription.stop("the application stops"));
  }

  /** Interrupts each hook that runs now or begins later. */
  public void close() {
    hookTimeouts.close();
  }
}
