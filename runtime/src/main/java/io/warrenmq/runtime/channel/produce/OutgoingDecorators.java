package io.warrenmq.runtime.channel.produce;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.subscription.MultiEmitter;
import io.smallrye.mutiny.subscription.MultiSubscriber;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.channel.consume.AckGuard;
import io.warrenmq.runtime.channel.consume.HookWatch;
import io.warrenmq.runtime.channel.threads.BackgroundTasks;
import io.warrenmq.runtime.channel.threads.CallbackQueue;
import io.warrenmq.runtime.send.SendBudget;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Flow;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.jspecify.annotations.Nullable;

/**
 * Passes a channel's outgoing messages through the application's decorators and interceptors, on
 * the caller's thread. Whatever they do, each message is sent, acked or nacked: one that throws
 * fails that message alone, and one that builds a new message keeps the old one's options and ack.
 */
final class OutgoingDecorators {
  private static final long CHECK_MILLIS = 1000;
  private static final int MAX_WAITING = 1024;
  private static final Duration LONGEST_HOLD = Duration.ofMinutes(1);

  /** Where one message goes on from here. */
  interface Target {
    void send(Message<?> decorated);

    /** A decorator kept the message back, and acked it if the failure is null. */
    void dropped(@Nullable Throwable failure);
  }

  private final ReentrantLock lock = new ReentrantLock();
  private final Consumer<Message<?>> extras;
  private final BackgroundTasks background;
  private final @Nullable Multi<Message<?>> decorated;
  private final Set<Passage> inside = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean checking = new AtomicBoolean();
  private final HookWatch lockHolder = new HookWatch();
  private final Queue<Runnable> awaitingDemand = new ConcurrentLinkedQueue<>();
  private volatile @Nullable MultiEmitter<? super Message<?>> entry;

  /** What has come out on the thread that holds the lock. */
  private final List<Message<?>> exits = new ArrayList<>();

  /** {@code extras} sends the messages that a decorator makes beyond those that it was given. */
  OutgoingDecorators(
      UnaryOperator<Multi<Message<?>>> decorate,
      Consumer<Message<?>> extras,
      BackgroundTasks background) {
    this.extras = extras;
    this.background = background;
    Multi<Message<?>> plain =
        Multi.createFrom().emitter(emitter -> entry = emitter.onRequest(count -> announceDemand()));
    Multi<Message<?>> result = decorate.apply(plain);
    this.decorated = result.equals(plain) ? null : result;
  }

  /** False while a decorator that works asynchronously has not asked for another message. */
  boolean wantsMore() {
    MultiEmitter<? super Message<?>> open = entry;
    return open == null || open.requested() > 0;
  }

  /** Runs the task once, maybe at once, when {@link #wantsMore} may have become true. */
  void whenWanted(Runnable task) {
    awaitingDemand.add(task);
    if (wantsMore()) {
      announceDemand();
    }
  }

  private void announceDemand() {
    for (int left = awaitingDemand.size(); left > 0; left--) {
      Runnable task = awaitingDemand.poll();
      if (task != null) {
        task.run();
      }
    }
  }

  /**
   * Waits for the decorators to want another message, if this thread may block.
   *
   * @return false if too many wait for them already
   */
  boolean awaitDemand() throws InterruptedException {
    if (!wantsMore() && SendBudget.mayWait()) {
      CountDownLatch wanted = new CountDownLatch(1);
      whenWanted(wanted::countDown);
      var unused = wanted.await(LONGEST_HOLD.toNanos(), NANOSECONDS);
    }
    return wantsMore() || inside.size() < MAX_WAITING;
  }

  void pass(Message<?> message, Target target) {
    if (decorated == null) {
      target.send(message);
      return;
    }
    Passage passage = new Passage(message, target);
    // Sent outside the lock, since a send may wait for room.
    List<Message<?>> results = run(decorated, passage);
    for (Message<?> result : results) {
      result.getMetadata().get(Passage.class).orElse(passage).leave(result, results.size() == 1);
    }
  }

  private List<Message<?>> run(Multi<Message<?>> decorators, Passage passage) {
    if (!acquireLock()) {
      inside.add(passage);
      passage.fail(new WarrenException("A decorator or interceptor is blocked on an earlier send"));
      return List.of();
    }
    lockHolder.enter();
    try {
      inside.add(passage);
      checkLater();
      if (entry == null) {
        decorators.subscribe().withSubscriber(new Exit());
      }
      MultiEmitter<? super Message<?>> open = entry;
      if (open != null) {
        open.emit(passage.entering());
        // Mutiny's emitter drops what an operator throws, and only cancels itself.
        if (open.isCancelled() && open.equals(entry)) {
          throw new WarrenException("A decorator has thrown, or cancelled the channel's stream");
        }
      }
      return takeExits();
    } catch (Throwable failure) {
      // The operators are in an unknown state.
      discardOperators();
      passage.fail(failure);
      return takeExits();
    } finally {
      lockHolder.leave();
      lock.unlock();
    }
  }

  private List<Message<?>> takeExits() {
    List<Message<?>> results = List.copyOf(exits);
    exits.clear();
    return results;
  }

  private boolean acquireLock() {
    try {
      return lock.tryLock() || lock.tryLock(LONGEST_HOLD.toNanos(), NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  private void checkLater() {
    if (!checking.get() && checking.compareAndSet(false, true)) {
      background.after(CHECK_MILLIS, this::checkTimeouts);
    }
  }

  private void checkTimeouts() {
    checking.set(false);
    if (lockHolder.restartTimerIfExpired(LONGEST_HOLD.toNanos(), System.nanoTime())) {
      var unused = lockHolder.interrupt();
    }
    for (Passage passage : inside) {
      if (System.nanoTime() - passage.sinceNanos > LONGEST_HOLD.toNanos()) {
        passage.fail(
            new WarrenException(
                "For a minute, a decorator has neither passed the message on nor acked it"));
        // Operators that hang would never ask for another message.
        if (!wantsMore()) {
          discardOperators();
        }
      }
    }
    if (!inside.isEmpty() || lock.isLocked()) {
      checkLater();
    }
  }

  /** The next message gets new operators. */
  private void discardOperators() {
    entry = null;
    announceDemand();
  }

  /** One message on its way through. It travels in the message's metadata. */
  private final class Passage {
    private final Message<?> original;
    private final Target target;
    private final long sinceNanos = System.nanoTime();
    private final AckGuard guard;

    Passage(Message<?> original, Target target) {
      this.original = original;
      this.target = target;
      this.guard = new AckGuard(original, this::dropUnlessSent);
    }

    Message<?> entering() {
      return guard.entering().addMetadata(this);
    }

    /** The parts of a message that was split ack it together, so no single part must do so. */
    void leave(Message<?> result, boolean sole) {
      Message<?> whole = SendOptions.restore(original, result);
      if (inside.remove(this)) {
        target.send(sole ? guard.leaving(whole).withMetadata(whole.getMetadata()) : whole);
      } else if (!guard.isAnswered()) {
        extras.accept(whole);
      }
    }

    void fail(Throwable failure) {
      CallbackQueue.runLogged(() -> guard.nack(failure, original.getMetadata()));
    }

    private void dropUnlessSent(@Nullable Throwable failure) {
      if (inside.remove(this)) {
        target.dropped(failure);
      }
    }
  }

  /** Written out, since Mutiny's callbacks would run in the first sender's transaction. */
  private final class Exit implements MultiSubscriber<Message<?>> {
    @Override
    public void onSubscribe(Flow.Subscription subscription) {
      subscription.request(Long.MAX_VALUE);
    }

    @Override
    public void onItem(Message<?> message) {
      if (lock.isHeldByCurrentThread()) {
        exits.add(message);
        return;
      }
      message
          .getMetadata()
          .get(Passage.class)
          .ifPresentOrElse(it -> it.leave(message, false), () -> extras.accept(message));
    }

    @Override
    public void onFailure(Throwable failure) {
      discardOperators();
      inside.forEach(passage -> passage.fail(failure));
    }

    @Override
    public void onCompletion() {
      onFailure(new WarrenException("A decorator ended the channel's stream"));
    }
  }
}
