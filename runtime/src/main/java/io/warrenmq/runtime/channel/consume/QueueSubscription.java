package io.warrenmq.runtime.channel.consume;

import io.smallrye.mutiny.helpers.Subscriptions;
import io.smallrye.mutiny.subscription.MultiSubscriber;
import io.vertx.core.Context;
import io.warrenmq.runtime.backend.Backend;
import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.Subscription;
import io.warrenmq.runtime.backend.model.Outcome;
import io.warrenmq.runtime.channel.threads.BackgroundTasks;
import io.warrenmq.runtime.framework.EventLoops;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.Flow;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Supplier;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.jspecify.annotations.Nullable;

/**
 * One subscription to a queue. Demand becomes credit, so no message waits behind a busy consumer.
 *
 * <p>One turn at a time grants credit and emits, on an event loop of this subscription's or on a
 * worker. While messages are ready a turn goes on from one to the next with no change of thread.
 */
public final class QueueSubscription implements Flow.Subscription, OpenAttempts.Owner {
  /** The state of the application. */
  enum Phase {
    STARTING,
    RUNNING,
    STOPPING
  }

  private static final long EVENT_LOOP_TURN_NANOS = Duration.ofMillis(1).toNanos();
  private static final long WORKER_TURN_NANOS = Duration.ofMillis(100).toNanos();

  /**
   * How long to spin for a group's next message, which follows the ack sooner than a thread wakes.
   */
  private static final long NEXT_IN_GROUP_NANOS = 20_000;

  /** An operator such as {@code first()} cancels before its message can be acked. */
  private static final long GRACE_AFTER_CANCEL_MILLIS = 1000;

  final OpenAttempts attempts;

  private final ConsumerSpec spec;
  private final MessageReader reader;
  private final MultiSubscriber<? super Message<?>> downstream;
  private final Context eventLoop;
  private final Executor turns;
  private final Supplier<Phase> phase;
  private final BackgroundTasks background;
  private final Subscription subscription;
  private final Queue<Delivery> received = new ConcurrentLinkedQueue<>();
  private final HookWatch turnWatch = new HookWatch();
  private final List<Runnable> onClose = new CopyOnWriteArrayList<>();

  /** Starts at one, which keeps turns off until {@link #begin}. */
  private final AtomicInteger signals = new AtomicInteger(1);

  private final AtomicLong demand = new AtomicLong();
  private final AtomicBoolean closed = new AtomicBoolean();
  private volatile boolean cancelled;
  private volatile @Nullable Throwable streamFailure;

  /** An error in Warren's own code, after which this subscription's counts cannot be trusted. */
  private volatile @Nullable Throwable internalError;

  /** Whether that error ended a turn, or kept one from starting. */
  private volatile boolean turnWasLost;

  // Only a turn touches these.
  private long credit;
  private boolean completed;
  private boolean lastHadGroup;

  QueueSubscription(
      Backend backend,
      MessageReader reader,
      Function<OpenAttempts.Owner, OpenAttempts> attempts,
      MultiSubscriber<? super Message<?>> downstream,
      Context eventLoop,
      Executor turns,
      Supplier<Phase> phase,
      BackgroundTasks background) {
    this.attempts = attempts.apply(this);
    this.spec = this.attempts.spec;
    this.reader = reader;
    this.downstream = downstream;
    this.eventLoop = eventLoop;
    this.turns = turns;
    this.phase = phase;
    this.background = background;
    // Nothing is delivered before the first credit.
    this.subscription = backend.subscribe(spec.queue(), spec.prefetch(), this::receive);
  }

  /** Call it before {@link #begin}. */
  void whenClosed(Runnable task) {
    onClose.add(task);
  }

  /**
   * Called once the subscriber's {@code onSubscribe} has returned, which no message may overlap.
   */
  void begin() {
    scheduleTurn();
  }

  private void receive(Delivery delivery) {
    try {
      received.add(delivery);
    } catch (Throwable error) {
      reportError(error);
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
      turns.execute(this::turn);
    } catch (Throwable error) {
      turnWasLost = true;
      reportError(error);
    }
  }

  private void turn() {
    turnWatch.enter();
    try {
      takeSteps();
    } catch (Throwable error) {
      turnWasLost = true;
      reportError(error);
    } finally {
      turnWatch.leave();
    }
  }

  /** Allocates nothing, since the likely error is a full heap. The next check does the repair. */
  @Override
  public void reportError(Throwable error) {
    internalError = error;
  }

  /** Called a few times a second, on the timer's thread. */
  public void check(long nowNanos) {
    Throwable error = internalError;
    if (error != null) {
      streamFailure = error;
      if (turnWasLost) {
        turnWasLost = false;
        scheduleTurn();
      } else {
        signal();
      }
    }
    attempts.checkHooks(nowNanos);
    if (!spec.runsOnWorker()
        && turnWatch.restartTimerIfExpired(attempts.stopLimitNanos(), nowNanos)) {
      background.execute(this::freeEventLoop);
    }
  }

  /** The HTTP server's stop waits for every event loop, and comes before the channels' stop. */
  private void freeEventLoop() {
    stop("it blocks an event loop while the application stops");
    var unused = turnWatch.interrupt();
  }

  private void takeSteps() {
    long end =
        System.nanoTime() + (spec.runsOnWorker() ? WORKER_TURN_NANOS : EVENT_LOOP_TURN_NANOS);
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
    while (received.isEmpty() && System.nanoTime() - end < 0) {
      Thread.onSpinWait();
    }
    return !received.isEmpty();
  }

  private boolean step() {
    Throwable error = internalError;
    if (error != null) {
      // Waits for the next check, by when a heap that was full most likely has room again.
      if (streamFailure != null) {
        replaceAfter(error);
      }
      return false;
    }
    Delivery delivery = received.poll();
    if (delivery != null) {
      credit--;
      if (cancelled || completed || spec.pause().isPaused()) {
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
    if (phase.get() == Phase.STOPPING) {
      // The end of its input lets a stream flush what it has gathered.
      completed = true;
      downstream.onCompletion();
      return false;
    }
    long more = Math.min(demand.get(), spec.prefetch() - credit);
    if (more == 0 || phase.get() != Phase.RUNNING || spec.pause().isPaused()) {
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
      received.clear();
      if (open) {
        downstream.onFailure(error);
      }
    } catch (Throwable again) {
      background.fail(again);
    }
  }

  /** Every attempt starts here, on a context of its own that holds nothing of the sender's. */
  private void emit(Delivery delivery) {
    Attempt attempt = attempts.begin(delivery, background);
    Context context = EventLoops.isolate(eventLoop);
    Context outer = EventLoops.enter(context);
    attempt.enterHook();
    try {
      IncomingMessage message;
      try {
        message = reader.read(attempt, delivery, context);
        lastHadGroup = message.envelope().metadata().getGroup().isPresent();
      } catch (Throwable unreadable) {
        attempt.failToRead(unreadable);
        Subscriptions.add(demand, 1);
        return;
      }
      downstream.onItem(message);
    } catch (Throwable brokenSubscriber) {
      attempt.nack(brokenSubscriber, null);
      // The operators that the exception passed through are in an unknown state.
      reportError(brokenSubscriber);
    } finally {
      attempt.leaveHook();
      EventLoops.leave(context, outer);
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
      background.after(GRACE_AFTER_CANCEL_MILLIS, this::giveBack);
    }
  }

  private void giveBack() {
    attempts.releaseUnlessRunning();
    if (!closed.get()) {
      background.after(GRACE_AFTER_CANCEL_MILLIS, this::giveBack);
    }
  }

  @Override
  public void failStream(Throwable failure) {
    streamFailure = failure;
    signal();
  }

  @Override
  public void drained() {
    if (cancelled) {
      close();
    }
  }

  /** Cuts off what still runs, and gives back all that is unsettled. */
  void stop(String why) {
    cancelled = true;
    attempts.cutOff(why);
    close();
  }

  private void close() {
    if (closed.compareAndSet(false, true)) {
      subscription.close();
      onClose.forEach(Runnable::run);
      attempts.close();
    }
  }
}
