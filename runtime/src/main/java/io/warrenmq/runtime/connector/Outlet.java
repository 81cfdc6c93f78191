package io.warrenmq.runtime.connector;

import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.subscription.MultiSubscriber;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Confirm;
import io.warrenmq.runtime.backend.MessageId;
import io.warrenmq.runtime.backend.Transactions;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Flow;
import java.util.function.UnaryOperator;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * What the emitters of every kind share. It buffers nothing: a send reaches the back end on its
 * caller's thread, where the caller's transaction is, and is admitted or refused there.
 */
public final class Outlet {
  private static final Logger LOG = Logger.getLogger(Outlet.class);

  /** Hears the end of a send, maybe on the back end's thread, so it runs no application code. */
  interface Listener {
    Listener NOBODY = failure -> {};

    void ended(@Nullable Throwable failure);
  }

  /** A payload sent by itself, so nobody waits for this message's ack. */
  record Bare<T>(T payload) implements Message<T> {
    @Override
    public T getPayload() {
      return payload;
    }
  }

  private final Sink sink;
  private final Background background;
  private volatile Decorators decorators;

  public Outlet(Sink sink) {
    this.sink = sink;
    this.background = sink.connector().background();
    this.decorators = new Decorators(sink, UnaryOperator.identity(), this::sendDecorated);
  }

  public void decorate(UnaryOperator<Multi<Message<?>>> decorate) {
    decorators = new Decorators(sink, decorate, this::sendDecorated);
  }

  private void sendDecorated(Message<?> message) {
    sink.emit(message, new Send(message, Listener.NOBODY));
  }

  static <T> T required(@Nullable T value) {
    if (value == null) {
      throw new IllegalArgumentException("An emitter cannot send null");
    }
    return value;
  }

  void send(Message<?> message, Listener listener) {
    if (decorators.isEmpty()) {
      sink.emit(message, new Send(message, listener));
      return;
    }
    decorators.pass(
        message
            .withAckWithMetadata(
                metadata -> {
                  listener.ended(null);
                  return message.ack(metadata);
                })
            .withNackWithMetadata(
                (failure, metadata) -> {
                  listener.ended(failure);
                  return message.nack(failure, metadata);
                }));
  }

  /** Ends a send that the caller waits for, and gives its failure. */
  @Nullable Throwable sendAndWait(Message<?> message) {
    CompletableFuture<@Nullable Throwable> end = new CompletableFuture<>();
    send(message, end::complete);
    return end.join();
  }

  /** Sends what an emitter of another kind publishes. */
  public void drain(Flow.Publisher<? extends Message<?>> emitter) {
    emitter.subscribe(
        new MultiSubscriber<Message<?>>() {
          @Override
          public void onSubscribe(Flow.Subscription subscription) {
            subscription.request(Long.MAX_VALUE);
          }

          @Override
          public void onItem(Message<?> message) {
            decorators.pass(message);
          }

          @Override
          public void onFailure(Throwable failure) {
            ignoreEnd(failure);
          }

          @Override
          public void onCompletion() {}
        });
  }

  void ignoreEnd(Throwable failure) {
    LOG.errorf(failure, "An emitter of %s signalled an error; the channel goes on", sink);
  }

  Transactions transactions() {
    return sink.connector().transactions();
  }

  /** Where the calling thread's continuation runs. */
  Executor continuations() {
    Context context = Vertx.currentContext();
    return context == null ? background : task -> context.runOnContext(ignored -> task.run());
  }

  private final class Send implements Confirm {
    private final Message<?> message;
    private final Listener listener;
    private final @Nullable JoinedTransaction transaction;

    Send(Message<?> message, Listener listener) {
      this.transaction = message instanceof Bare ? null : sink.transaction();
      this.message = message;
      this.listener = listener;
    }

    @Override
    public void stored(MessageId id) {
      listener.ended(null);
      if (transaction != null) {
        background.execute(() -> transaction.ack(message));
      } else if (!(message instanceof Bare)) {
        background.execute(message::ack);
      }
    }

    @Override
    public void refused(WarrenException reason) {
      sink.report(reason);
      listener.ended(reason);
      if (!(message instanceof Bare)) {
        background.execute(() -> message.nack(reason));
      }
    }
  }
}
