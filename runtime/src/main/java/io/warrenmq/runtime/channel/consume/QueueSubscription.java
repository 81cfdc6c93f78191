package io.warrenmq.runtime.channel.consume;

import io.quarkus.vertx.core.runtime.context.VertxContextSafetyToggle;
import io.smallrye.mutiny.helpers.Subscriptions;
import io.smallrye.mutiny.subscription.MultiSubscriber;
import io.vertx.core.impl.ContextInternal;
import io.warrenmq.Feature;
import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.Subscription;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.backend.model.Outcome;
import io.warrenmq.runtime.channel.ChannelRuntime;
import io.warrenmq.runtime.channel.threads.BackgroundTasks;
import io.warrenmq.runtime.support.RateLimitedLog;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Flow;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.jspecify.annotations.Nullable;

/**
 * One subscription to a queue. Demand becomes credit, so no message waits behind a busy consumer.
 *
 * <p>One turn at a time grants credit and emits, on an event loop of this consumer's or on a
 * worker. While messages are ready a turn goes on from one to the next with no change of thread.
 */
public final class QueueSubscription implements Flow.Subscription {
  private static final long EVENT_LOOP_TURN_NANOS = Duration.ofMillis(1).toNanos();
  private static final long WORKER_TURN_NANOS = Duration.ofMillis(100).toNanos();

  /** A group's next message is only a moment behind the ack, and a parked thread is far slower. */
  private static final long NEXT_IN_GROUP_NANOS = 20_000;

  /** An operator such as {@code first()} cancels before its message can be acked. */
  private static final long GRACE_AFTER_CANCEL_MILLIS = 1000;

  private final ChannelRuntime connector;
  private final QueuePublisher source;
  private final ConsumerSpec reader;
  private final MultiSubscriber<? super Message<?>> downstream;
  private final ContextInternal eventLoop;
  private final Subscription subscription;
  private final long leaseNanos;

  private final Queue<Delivery> inbox = new ConcurrentLinkedQueue<>();
  private final Set<Attempt> attempts = ConcurrentHashMap.newKeySet();

  /** Starts at one, which keeps turns off until {@link #begin}. */
  private final AtomicInteger signals = new AtomicInteger(1);

  private final AtomicLong demand = new AtomicLong();
  private final AtomicBoolean closed = new AtomicBoolean();
  private volatile boolean cancelled;
  private volatile @Nullable Throwable streamFailure;

  /** An error in Warren's own code, after which this consumer's counts cannot be trusted. */
  private volatile @Nullable Throwable breakage;

  /** Whether that error ended a turn, or kept one from starting. */
  private volatile boolean turnIsOwed;

  // Only a turn touches these.
  private long credit;
  private boolean completed;
  private boolean lastHadGroup;

  QueueSubscription(
      ChannelRuntime connector,
      QueuePublisher source,
      MultiSubscriber<? super Message<?>> downstream) {
    this.connector = connector;
    this.source = source;
    this.reader = source.reader();
    this.downstream = downstream;
    this.leaseNanos = connector.leaseOf(reader.queue()).toNanos();
    this.eventLoop = connector.newEventLoopContext();
    // Nothing is delivered before the first credit.
    this.subscription =
        connector.backend().subscribe(reader.queue(), reader.prefetch(), this::receive);
  }

  /**
   * Called once the subscriber's {@code onSubscribe} has returned, which no message may overlap.
   */
  void begin() {
    scheduleTurn();
  }

  private void receive(Delivery delivery) {
    try {
      inbox.add(delivery);
    } catch (Throwable error) {
      broke(error);
    }
    signal();
  }

  @Override
  public void request(long count) {
    if (count <= 0) {
      cancel();
      downstream.onFailure(Subscriptions.getInvalidRequestException());
      return;
    }
    Subscriptions.add(demand, count);
    signal();
  }

  public void signal() {
    if (signals.getAndIncrement() == 0) {
      scheduleTurn();
    }
  }

  private void scheduleTurn() {
    try {
      if (runsOnWorker()) {
        connector.sharedPool().execute(reader.owner(), reader.queue(), eventLoop, this::turn);
      } else {
        eventLoop.runOnContext(ignored -> turn());
      }
    } catch (Throwable error) {
      turnIsOwed = true;
      broke(error);
    }
  }

  private void turn() {
    try {
      takeSteps();
    } catch (Throwable error) {
      turnIsOwed = true;
      broke(error);
    }
  }

  /** Allocates nothing, since the likely error is a full heap. The next check does the repair. */
  void broke(Throwable error) {
    breakage = error;
  }

  /** Called a few times a second, on the timer's thread. */
  public void check(long nowNanos) {
    Throwable error = breakage;
    if (error != null) {
      streamFailure = error;
      if (turnIsOwed) {
        turnIsOwed = false;
        scheduleTurn();
      } else {
        signal();
      }
    }
    for (Attempt attempt : attempts) {
      attempt.checkHooks(nowNanos);
    }
  }

  private void takeSteps() {
    long end = System.nanoTime() + (runsOnWorker() ? WORKER_TURN_NANOS : EVENT_LOOP_TURN_NANOS);
    int seen;
    do {
      seen = signals.get();
      while (step() || nextInGroupArrives()) {
        if (System.nanoTime() - end > 0) {
          scheduleTurn();
          return;
        }
      }
    } while (signals.addAndGet(-seen) != 0);
  }

  private boolean nextInGroupArrives() {
    if (!lastHadGroup || !attempts.isEmpty()) {
      return false;
    }
    lastHadGroup = false;
    long end = System.nanoTime() + NEXT_IN_GROUP_NANOS;
    while (inbox.isEmpty() && System.nanoTime() - end < 0) {
      Thread.onSpinWait();
    }
    return !inbox.isEmpty();
  }

  private boolean step() {
    Throwable error = breakage;
    if (error != null) {
      // Only after the next check, by when a heap that was full has most likely room again.
      if (streamFailure != null) {
        replaceAfter(error);
      }
      return false;
    }
    Delivery delivery = inbox.poll();
    if (delivery != null) {
      credit--;
      if (cancelled || completed || reader.pause().isPaused()) {
        delivery.settle(Outcome.RELEASE);
        Subscriptions.add(demand, 1);
      } else {
        emit(delivery);
      }
      return true;
    }
    if (cancelled || completed) {
      return false;
    }
    Throwable failure = streamFailure;
    if (failure != null) {
      completed = true;
      downstream.onFailure(failure);
      return false;
    }
    if (connector.isStopping()) {
      // The end of its input lets a stream flush what it has gathered.
      completed = true;
      downstream.onCompletion();
      return false;
    }
    long more = Math.min(demand.get(), reader.prefetch() - credit);
    if (more == 0 || !connector.isStarted() || reader.pause().isPaused()) {
      return false;
    }
    demand.addAndGet(-more);
    credit += more;
    subscription.request(more);
    return true;
  }

  /** Gives all back and fails the stream, whose method then gets a new consumer. */
  private void replaceAfter(Throwable error) {
    try {
      boolean open = !cancelled && !completed;
      completed = true;
      stop("its consumer has failed");
      inbox.clear();
      if (open) {
        downstream.onFailure(error);
      }
    } catch (Throwable again) {
      connector.fatal().record(again);
    }
  }

  /** Every attempt starts here, on a context of its own that holds nothing of the sender's. */
  private void emit(Delivery delivery) {
    Attempt attempt = new Attempt(this, delivery);
    attempts.add(attempt);
    ContextInternal context = eventLoop.duplicate();
    VertxContextSafetyToggle.setContextSafe(context, true);
    ContextInternal outer = context.beginDispatch();
    attempt.enterHook();
    try {
      IncomingMessage message;
      try {
        Envelope envelope = delivery.envelope();
        lastHadGroup = envelope.metadata().getGroup().isPresent();
        attempt.traceWith(connector.telemetry().tracing().begin(delivery, envelope));
        message = new IncomingMessage(attempt, delivery, envelope, context, source.read(envelope));
      } catch (Throwable unreadable) {
        attempt.failToRead(unreadable);
        Subscriptions.add(demand, 1);
        return;
      }
      downstream.onItem(message);
    } catch (Throwable brokenSubscriber) {
      attempt.nack(brokenSubscriber, null);
      // The operators that it passed through are in an unknown state.
      broke(brokenSubscriber);
    } finally {
      attempt.hooks().leave();
      context.endDispatch(outer);
    }
  }

  @Override
  public void cancel() {
    if (cancelled) {
      return;
    }
    cancelled = true;
    if (attempts.isEmpty()) {
      close();
    } else {
      background().after(GRACE_AFTER_CANCEL_MILLIS, this::giveBack);
    }
  }

  private void giveBack() {
    attempts.stream().filter(attempt -> !attempt.isRunning()).forEach(Attempt::release);
    if (!closed.get()) {
      background().after(GRACE_AFTER_CANCEL_MILLIS, this::giveBack);
    }
  }

  /** A stream that hangs would never ask for another message, and only a failure cancels it. */
  void restartStream(Throwable failure) {
    if (reader.kind() == ConsumerSpec.Kind.STREAM_METHOD) {
      failStream(failure);
    }
  }

  void failStream(Throwable failure) {
    streamFailure = failure;
    signal();
  }

  /** The stream that this feeds has failed, and any message that it held may be the cause. */
  void blame(Throwable failure) {
    Nacks.blame(loose(), failure);
    cancel();
  }

  List<Attempt> loose() {
    return attempts.stream().filter(Attempt::isLoose).toList();
  }

  void forget(Attempt attempt) {
    attempts.remove(attempt);
    lateHooks().watchIfRunning(attempt);
    if (cancelled && attempts.isEmpty()) {
      close();
    }
  }

  /** Whether the application is still working on a message. */
  public boolean isBusy() {
    return attempts.stream().anyMatch(Attempt::isRunning)
        || loose().stream().anyMatch(this::isInStream);
  }

  private boolean isInStream(Attempt attempt) {
    return attempt.isClaimed()
        && (reader.kind() == ConsumerSpec.Kind.STREAM_METHOD || attempt.relay() != null);
  }

  public int unsettled() {
    return (int) attempts.stream().filter(Attempt::isClaimed).count();
  }

  /** Cuts off what still runs, and gives back all that is unsettled. */
  public void stop(String why) {
    cancelled = true;
    for (Attempt attempt : attempts) {
      if (attempt.isRunning()) {
        attempt.abandon(why);
      } else {
        attempt.release();
      }
      var unused = attempt.hooks().interrupt();
    }
    close();
  }

  private void close() {
    if (closed.compareAndSet(false, true)) {
      subscription.close();
      source.closed(this);
      attempts.forEach(lateHooks()::watchIfRunning);
    }
  }

  boolean isClosed() {
    return closed.get();
  }

  long hookLimitNanos() {
    return Math.min(leaseNanos, connector.hookLimitNanos());
  }

  boolean limitsHooksByLease() {
    return hookLimitNanos() == leaseNanos;
  }

  LateHooks lateHooks() {
    return connector.lateHooks();
  }

  boolean runsOnWorker() {
    return reader.kind() == ConsumerSpec.Kind.ORDERED_BLOCKING_HANDLER;
  }

  boolean extendsLeases() {
    return connector.backend().supports(Feature.EXTEND_LEASE);
  }

  String owner() {
    return reader.owner();
  }

  RateLimitedLog failures() {
    return source.failures();
  }

  BackgroundTasks background() {
    return connector.background();
  }
}
