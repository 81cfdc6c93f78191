package io.warrenmq.runtime.connector;

import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.subscription.MultiEmitter;
import io.smallrye.mutiny.subscription.MultiSubscriber;
import java.util.concurrent.Flow;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.jspecify.annotations.Nullable;

/**
 * Passes a sink's messages through the application's decorators and interceptors, on the caller's
 * thread. One that throws fails that message alone.
 */
final class Decorators {
  private final ReentrantLock lock = new ReentrantLock();
  private final Sink sink;
  private final Consumer<Message<?>> target;
  private final @Nullable Multi<Message<?>> decorated;
  private volatile @Nullable MultiEmitter<? super Message<?>> entry;
  private volatile @Nullable Message<?> passing;

  Decorators(Sink sink, UnaryOperator<Multi<Message<?>>> decorate, Consumer<Message<?>> target) {
    this.sink = sink;
    this.target = target;
    Multi<Message<?>> plain = Multi.createFrom().emitter(emitter -> entry = emitter);
    Multi<Message<?>> result = decorate.apply(plain);
    this.decorated = result.equals(plain) ? null : result;
  }

  boolean isEmpty() {
    return decorated == null;
  }

  void pass(Message<?> message) {
    if (decorated == null) {
      target.accept(message);
      return;
    }
    lock.lock();
    try {
      passing = message;
      if (entry == null) {
        decorated.subscribe().withSubscriber(new Exit());
      }
      MultiEmitter<? super Message<?>> open = entry;
      if (open != null) {
        open.emit(message);
      }
    } finally {
      passing = null;
      lock.unlock();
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
      target.accept(message);
    }

    @Override
    public void onFailure(Throwable failure) {
      entry = null;
      sink.report(failure);
      Message<?> culprit = passing;
      if (culprit != null) {
        culprit.nack(failure);
      }
    }

    @Override
    public void onCompletion() {
      entry = null;
    }
  }
}
