package io.warrenmq.runtime.channel.produce;

import static java.util.Objects.requireNonNull;

import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.subscription.MultiSubscriber;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.warrenmq.BrokerFullException;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.channel.consume.TransactionalAcks;
import io.warrenmq.runtime.channel.threads.BackgroundTasks;
import io.warrenmq.runtime.channel.threads.CallbackQueue;
import io.warrenmq.runtime.send.PendingSend;
import io.warrenmq.runtime.send.SendBudget;
import io.warrenmq.runtime.support.FatalError;
import io.warrenmq.runtime.transaction.JoinedTransaction;
import io.warrenmq.runtime.transaction.TransactionLocator;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.UnaryOperator;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * What the emitters of every kind share. It buffers nothing: a send reaches the back end on its
 * caller's thread, where the caller's transaction is, and waits, is admitted or is refused there.
 */
public final class EmitterSender {
  private static final Logger LOG = Logger.getLogger(EmitterSender.class);

  /** Hears the end of a send, with null if it was stored. */
  interface Listener {
    void ended(@Nullable Throwable failure);
  }

  private final ChannelSender channelSender;
  private final TransactionLocator transactions;
  private final OtherConnectorAcks acks;
  private final SendBudget.Account budget;
  private final Overflow overflow;
  private final BackgroundTasks background;
  private final CallbackQueue callbacks;
  private final FatalError fatal;
  private volatile OutgoingDecorators decorators;

  EmitterSender(
      ChannelSender channelSender,
      TransactionLocator transactions,
      OtherConnectorAcks acks,
      SendBudget.Account budget,
      Overflow overflow,
      BackgroundTasks background,
      FatalError fatal) {
    this.channelSender = channelSender;
    this.transactions = transactions;
    this.acks = acks;
    this.budget = budget;
    this.overflow = overflow;
    this.background = background;
    this.callbacks = background.newCallbackQueue();
    this.fatal = fatal;
    this.decorators =
        new OutgoingDecorators(UnaryOperator.identity(), this::sendDecorated, background);
  }

  public void decorate(UnaryOperator<Multi<Message<?>>> decorate) {
    decorators = new OutgoingDecorators(decorate, this::sendDecorated, background);
  }

  private void sendDecorated(Message<?> message) {
    new Send(message, null, null, null).start(transactions);
  }

  static <T> T required(@Nullable T value) {
    if (value == null) {
      throw new IllegalArgumentException("An emitter cannot send null");
    }
    return value;
  }

  /**
   * Starts a send.
   *
   * @param waker only wakes a waiting thread, so the back end's thread may call it
   * @param continuation runs the application's code, on the caller's Vert.x context if it has one
   * @return what the spec has the call throw, or null
   */
  @Nullable IllegalStateException send(
      Message<?> message, @Nullable Listener waker, @Nullable Listener continuation) {
    Send send = new Send(message, decorators, waker, continuation);
    send.start(transactions);
    Throwable refusal = send.thrownAtCaller;
    return refusal == null
        ? null
        : new IllegalStateException("A send to " + channelSender + " failed: " + refusal, refusal);
  }

  /** For a call that returns no result. */
  void sendAndForget(Message<?> message) {
    IllegalStateException refusal = send(required(message), null, null);
    if (refusal != null) {
      throw refusal;
    }
  }

  /** Ends a send that the caller waits for, and gives its failure. */
  @Nullable Throwable sendAndWait(Message<?> message) {
    CompletableFuture<@Nullable Throwable> end = new CompletableFuture<>();
    var unused = send(message, end::complete, null);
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
            var unused = send(message, null, null);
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
    LOG.errorf(failure, "An emitter of %s signalled an error; the channel goes on", channelSender);
  }

  TransactionLocator transactions() {
    return transactions;
  }

  Overflow overflow() {
    return overflow;
  }

  private final class Send extends PendingSend
      implements OutgoingDecorators.Target, Overflow.Candidate {
    private final @Nullable OutgoingDecorators toPass;
    private final @Nullable Listener waker;
    private final @Nullable Listener continuation;
    private final @Nullable Context context;

    /** The message whose ack or nack function this send has to call, if any. */
    private @Nullable Message<?> unanswered;

    private Message<?> message;
    private @Nullable Envelope envelope;
    private @Nullable Runnable whenReleased;
    private boolean ackedAfterCommit;
    @Nullable Throwable thrownAtCaller;

    Send(
        Message<?> message,
        @Nullable OutgoingDecorators toPass,
        @Nullable Listener waker,
        @Nullable Listener continuation) {
      super(budget, fatal);
      this.message = message;
      this.unanswered = message instanceof BarePayload ? null : message;
      this.toPass = toPass;
      this.waker = waker;
      this.continuation = continuation;
      this.context = continuation == null ? null : Vertx.currentContext();
    }

    @Override
    protected void submit() {
      ackedAfterCommit =
          transaction() != null && unanswered != null && acks.mayAckAnotherConnector(message);
      if (toPass == null) {
        send(message);
      } else {
        decorateAndSend(toPass);
      }
    }

    private void decorateAndSend(OutgoingDecorators all) {
      try {
        if (all.awaitDemand()) {
          all.pass(message, this);
        } else {
          reject(
              new BrokerFullException("Too many sends wait for a decorator of " + channelSender));
        }
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        reject(new WarrenException("Interrupted while a send waited for a decorator", e));
      }
    }

    @Override
    public void send(Message<?> decorated) {
      message = decorated;
      unanswered = decorated instanceof BarePayload ? null : decorated;
      try {
        envelope = channelSender.envelope(decorated);
        overflow.decide(this);
      } catch (WarrenException refusal) {
        // After the encoding, the refusal can only be of an interrupted wait for room.
        thrownAtCaller = envelope == null ? null : refusal;
        refused(refusal);
      } catch (Throwable error) {
        thrownAtCaller = error;
        end(null, error);
      }
    }

    @Override
    public void dropped(@Nullable Throwable failure) {
      unanswered = null;
      end(null, failure);
    }

    @Override
    public void accept(@Nullable Runnable onRelease) {
      whenReleased = onRelease;
      Envelope encoded = requireNonNull(envelope);
      envelope = null;
      channelSender
          .traced(
              message, admit(encoded, channelSender.destination(), channelSender.failFastSender()))
          .send(encoded, this);
    }

    @Override
    public void reject(WarrenException reason) {
      thrownAtCaller = reason;
      refused(reason);
    }

    @Override
    public void drop(WarrenException reason) {
      refused(reason);
    }

    @Override
    protected void ended(@Nullable MessageId id, @Nullable Throwable failure) {
      try {
        if (failure != null) {
          channelSender.report(failure);
        }
      } finally {
        if (waker != null) {
          waker.ended(failure);
        }
      }
      Listener next = continuation;
      Runnable resume = next == null ? null : () -> next.ended(failure);
      runCallbacks(resume == null || ranOnContext(resume) ? null : resume, answer(failure));
    }

    private boolean ranOnContext(Runnable task) {
      if (context == null) {
        return false;
      }
      try {
        context.runOnContext(ignored -> task.run());
        return true;
      } catch (RejectedExecutionException fullOrStopping) {
        return false;
      }
    }

    /** The call of the message's ack or nack function, if that is due now. */
    private @Nullable Runnable answer(@Nullable Throwable failure) {
      Message<?> sent = unanswered;
      JoinedTransaction transaction = transaction();
      if (sent == null) {
        return null;
      }
      if (failure != null) {
        return () -> sent.nack(failure);
      }
      if (transaction == null) {
        return sent::ack;
      }
      if (!ackedAfterCommit) {
        return () -> TransactionalAcks.ackBeforeCommit(sent, transaction);
      }
      var unused =
          transaction
              .committed()
              .thenAcceptAsync(
                  committed ->
                      CallbackQueue.runLogged(
                          committed ? sent::ack : () -> sent.nack(TransactionalAcks.rolledBack())),
                  callbacks);
      return null;
    }

    /** As two tasks, since one may wait for the other. The send counts until the last has run. */
    private void runCallbacks(@Nullable Runnable first, @Nullable Runnable second) {
      Runnable last = second == null ? first : second;
      if (last == null) {
        release();
        return;
      }
      if (first != null && second != null) {
        callbacks.execute(() -> CallbackQueue.runLogged(first));
      }
      callbacks.execute(
          () -> {
            CallbackQueue.runLogged(last);
            release();
          });
    }

    private void release() {
      releaseBudget();
      if (whenReleased != null) {
        whenReleased.run();
      }
    }
  }
}
