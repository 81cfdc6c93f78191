package io.warrenmq.runtime.channel.produce;

import static java.util.Objects.requireNonNull;

import io.smallrye.mutiny.Context;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.groups.UniAwait;
import io.smallrye.mutiny.helpers.EmptyUniSubscription;
import io.smallrye.mutiny.infrastructure.Infrastructure;
import io.smallrye.mutiny.subscription.Cancellable;
import io.smallrye.mutiny.subscription.UniSubscriber;
import io.smallrye.reactive.messaging.MutinyEmitter;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.framework.DirectUni;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.jspecify.annotations.Nullable;

/** The {@link MutinyEmitter} of a Warren channel. */
public class WarrenMutinyEmitter<T> extends BaseEmitter implements MutinyEmitter<T> {
  /** A send cannot be cancelled. */
  private static final Cancellable SENT = () -> {};

  public WarrenMutinyEmitter(EmitterSender sender) {
    super(sender);
  }

  @Override
  public Uni<Void> send(T payload) {
    return sendMessage(new BarePayload<>(EmitterSender.required(payload)));
  }

  @Override
  @Deprecated
  public <M extends Message<? extends T>> void send(M message) {
    sender.sendAndForget(message);
  }

  @Override
  public void sendAndAwait(T payload) {
    send(payload).await().indefinitely();
  }

  @Override
  public Cancellable sendAndForget(T payload) {
    return sendMessageAndForget(new BarePayload<>(EmitterSender.required(payload)));
  }

  @Override
  public <M extends Message<? extends T>> Uni<Void> sendMessage(M message) {
    return new Sending(EmitterSender.required(message), sender.transactions().capture(), false);
  }

  @Override
  public <M extends Message<? extends T>> void sendMessageAndAwait(M message) {
    sendMessage(message).await().indefinitely();
  }

  @Override
  public <M extends Message<? extends T>> Cancellable sendMessageAndForget(M message) {
    sender.sendAndForget(message);
    return SENT;
  }

  /** Sends once for each subscriber. */
  private final class Sending extends DirectUni<Void> {
    private final Message<?> message;

    /** The transaction that this was made in, which a subscriber's thread may lack. */
    private final @Nullable Executor transaction;

    /** The subscriber only wakes a waiting thread, so the back end may call it. */
    private final boolean awaited;

    Sending(Message<?> message, @Nullable Executor transaction, boolean awaited) {
      this.transaction = transaction;
      this.message = message;
      this.awaited = awaited;
    }

    @Override
    public UniAwait<Void> awaitUsing(Context context) {
      return new UniAwait<>(new Sending(message, transaction, true), context);
    }

    @Override
    public void subscribe(UniSubscriber<? super Void> subscriber) {
      subscriber.onSubscribe(EmptyUniSubscription.DONE);
      if (awaited) {
        send(failure -> signal(subscriber, failure), null);
      } else if (sender.transactions().isPresent() && Infrastructure.canCallerThreadBeBlocked()) {
        // Signals on this thread, or context propagation would share the transaction with another.
        signal(subscriber, sender.sendAndWait(message));
      } else {
        send(null, failure -> signal(subscriber, failure));
      }
    }

    private void send(
        EmitterSender.@Nullable Listener waker, EmitterSender.@Nullable Listener continuation) {
      if (transaction == null) {
        var unused = sender.send(message, waker, continuation);
        return;
      }
      // The continuation may commit, so it waits until this thread has left the transaction.
      CompletableFuture<Void> left = new CompletableFuture<>();
      EmitterSender.Listener afterLeaving =
          continuation == null
              ? null
              : failure -> {
                left.join();
                continuation.ended(failure);
              };
      try {
        transaction.execute(
            () -> {
              var unused = sender.send(message, waker, afterLeaving);
            });
      } catch (WarrenException unusable) {
        requireNonNull(waker == null ? continuation : waker).ended(unusable);
      } finally {
        left.complete(null);
      }
    }
  }

  @SuppressWarnings("NullAway") // Null is the item of a Uni<Void>.
  private static void signal(UniSubscriber<? super Void> subscriber, @Nullable Throwable failure) {
    if (failure == null) {
      subscriber.onItem(null);
    } else {
      subscriber.onFailure(failure);
    }
  }
}
