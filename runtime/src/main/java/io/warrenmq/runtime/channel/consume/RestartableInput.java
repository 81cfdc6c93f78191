package io.warrenmq.runtime.channel.consume;

import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.helpers.Subscriptions;
import io.smallrye.mutiny.subscription.MultiSubscriber;
import io.warrenmq.runtime.framework.Streams;
import java.util.concurrent.Flow;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.jspecify.annotations.Nullable;

/**
 * Feeds a stream method from an in-memory channel, through one subscription that outlasts the
 * method's failures. So the channel's producers are neither cancelled nor started again.
 *
 * <p>It asks for one message at a time, and holds at most that one between two runs of the method.
 */
public final class RestartableInput {
  private final Supplier<Stream<Attempt>> idleAttempts;
  private final Consumer<Throwable> restart = this::restartStream;
  private final Multi<Message<?>> channel;
  private final Consumer<Throwable> onChannelFailure;
  private final AtomicBoolean connected = new AtomicBoolean();
  private final AtomicInteger signals = new AtomicInteger();
  private volatile Flow.@Nullable Subscription upstream;
  private volatile @Nullable Message<?> next;
  private volatile boolean ended;
  private volatile @Nullable Run run;

  // Only a step touches this.
  private boolean asked;

  RestartableInput(
      Multi<Message<?>> channel,
      Consumer<Throwable> onChannelFailure,
      Supplier<Stream<Attempt>> idleAttempts) {
    this.idleAttempts = idleAttempts;
    this.channel = channel;
    this.onChannelFailure = onChannelFailure;
  }

  /** Each subscriber goes on where the one before it left off. */
  public Multi<Message<?>> messages() {
    return Streams.multi(
        subscriber -> {
          Run begun = new Run(subscriber);
          subscriber.onSubscribe(begun);
          run = begun;
          if (!connected.getAndSet(true)) {
            channel.subscribe(new ChannelSubscriber());
          }
          signal();
        });
  }

  /** Nacks those of Warren's messages that the failed stream held. */
  public void nackHeld(Throwable failure) {
    Nacks.nackAll(
        idleAttempts.get().filter(it -> restart.equals(it.streamRestart())).toList(), failure);
  }

  /** The method will not run again. */
  public void close() {
    Flow.Subscription subscription = upstream;
    if (subscription != null) {
      subscription.cancel();
    }
  }

  private void restartStream(Throwable failure) {
    Run hung = run;
    if (hung != null) {
      hung.failure = failure;
      signal();
    }
  }

  private void signal() {
    if (signals.getAndIncrement() != 0) {
      return;
    }
    int seen;
    do {
      seen = signals.get();
      Run current = run;
      if (current != null && !current.over) {
        step(current);
      }
    } while (signals.addAndGet(-seen) != 0);
  }

  private void step(Run current) {
    Throwable failure = current.failure;
    if (failure != null) {
      current.over = true;
      current.method.onFailure(failure);
      return;
    }
    boolean last = ended;
    Message<?> message = next;
    Flow.Subscription subscription = upstream;
    if (message == null && last) {
      current.over = true;
      current.method.onCompletion();
    } else if (current.demand.get() > 0 && message != null) {
      next = null;
      asked = false;
      current.emit(message);
      signal();
    } else if (current.demand.get() > 0 && !asked && subscription != null) {
      asked = true;
      subscription.request(1);
    }
  }

  /** One call of the method. */
  private final class Run implements Flow.Subscription {
    final MultiSubscriber<? super Message<?>> method;
    final AtomicLong demand = new AtomicLong();
    volatile @Nullable Throwable failure;
    volatile boolean over;

    Run(MultiSubscriber<? super Message<?>> method) {
      this.method = method;
    }

    void emit(Message<?> message) {
      demand.decrementAndGet();
      Attempt attempt = Attempt.of(message);
      if (attempt != null) {
        attempt.enteredStream(restart);
      }
      method.onItem(message);
    }

    @Override
    public void request(long count) {
      if (count <= 0) {
        failure = Subscriptions.getInvalidRequestException();
      } else {
        Subscriptions.add(demand, count);
      }
      signal();
    }

    @Override
    public void cancel() {
      over = true;
    }
  }

  private final class ChannelSubscriber implements MultiSubscriber<Message<?>> {
    @Override
    public void onSubscribe(Flow.Subscription subscription) {
      upstream = subscription;
      signal();
    }

    @Override
    public void onItem(Message<?> message) {
      next = message;
      signal();
    }

    @Override
    public void onFailure(Throwable failure) {
      onChannelFailure.accept(failure);
      onCompletion();
    }

    @Override
    public void onCompletion() {
      ended = true;
      signal();
    }
  }
}
