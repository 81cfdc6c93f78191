package io.warrenmq.runtime.channel.invoke;

import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.subscription.UniSubscriber;
import io.smallrye.mutiny.subscription.UniSubscription;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.warrenmq.runtime.channel.consume.Attempt;
import io.warrenmq.runtime.channel.consume.HookWatch;
import io.warrenmq.runtime.channel.consume.IncomingMessage;
import io.warrenmq.runtime.channel.consume.TransactionalAcks;
import io.warrenmq.runtime.channel.threads.HandlerExecutor;
import io.warrenmq.runtime.transaction.HandlerTransaction;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * One call of a handler: the claim, the call, the wait for its result, and the ack or nack. It ends
 * once the call has returned and the result is in, in whichever order.
 */
final class HandlerCall implements UniSubscriber<@Nullable Object>, Attempt.Call {
  private static final Logger LOG = Logger.getLogger(HandlerCall.class);
  private static final Multi<Message<?>> NOTHING = Multi.createFrom().empty();

  private final HandlerMethod handler;
  private final Message<?> input;

  /** Gets the outputs, once, when the handler may have its next message. */
  private final Consumer<Multi<Message<?>>> onEnd;

  private final @Nullable Attempt attempt;
  private final @Nullable Context context;
  private final @Nullable HandlerTransaction transaction;

  /** Whether the message came straight from its queue. */
  private final boolean first;

  // Guarded by this.
  private @Nullable Thread thread;
  private @Nullable Runnable cancellation;
  private boolean aborted;
  private boolean answered;
  private @Nullable Object result;
  private @Nullable Throwable failure;

  HandlerCall(HandlerMethod handler, Message<?> input, Consumer<Multi<Message<?>>> onEnd) {
    this.handler = handler;
    this.input = input;
    this.onEnd = onEnd;
    this.attempt = Attempt.of(input);
    this.first = attempt != null && attempt.handOver();
    this.transaction = handler.transactional() ? new HandlerTransaction() : null;
    this.context = IncomingMessage.contextOf(input);
  }

  void start() {
    try {
      dispatch();
    } catch (Throwable error) {
      reportError(error);
    }
  }

  private void dispatch() {
    if (attempt != null) {
      attempt.assign(this);
      if (transaction != null) {
        attempt.ackOnlyWith(transaction);
      }
    }
    HandlerExecutor workers = handler.workers();
    if (workers == null) {
      onContext(this::run);
    } else if (first
        && attempt != null
        && attempt.cameOnWorker()
        && Context.isOnWorkerThread()
        && isOnContext()) {
      run();
    } else {
      workers.execute(attempt == null ? "" : attempt.queue(), context, this::run);
    }
  }

  /** Warren's own code has thrown, as it can when the heap is full, so this call may never end. */
  private void reportError(Throwable error) {
    if (first && attempt != null) {
      attempt.reportError(error);
    } else {
      handler.fatal().record(error);
    }
  }

  private void run() {
    try {
      call();
    } catch (Throwable error) {
      reportError(error);
    }
  }

  private void call() {
    if (attempt != null && !attempt.claim()) {
      end(NOTHING);
      return;
    }
    try {
      enter();
      if (handler.ack() == HandlerMethod.Ack.BEFORE) {
        input.ack();
      }
      await(
          transaction == null
              ? handler.call().apply(input)
              : transaction.watch(() -> handler.call().apply(input)));
    } catch (Throwable thrown) {
      onFailure(thrown);
    }
    if (leave()) {
      finish();
    }
  }

  private synchronized void enter() {
    thread = Thread.currentThread();
    if (aborted) {
      throw new CancellationException();
    }
  }

  private synchronized boolean leave() {
    thread = null;
    if (aborted || handler.workers() != null) {
      // An interrupt was meant for this call, not for the thread's next one.
      var unused = Thread.interrupted();
    }
    return answered;
  }

  private void await(@Nullable Object returned) {
    if (returned instanceof Uni<?> uni) {
      uni.subscribe().withSubscriber(this);
    } else if (returned instanceof CompletionStage<?> stage) {
      stage.whenComplete(this::answer);
      cancelWith(
          () -> {
            if (stage instanceof Future<?> future) {
              future.cancel(true);
            }
          });
    } else {
      onItem(returned);
    }
  }

  @Override
  public void onSubscribe(UniSubscription subscription) {
    cancelWith(subscription::cancel);
  }

  @Override
  public void onItem(@Nullable Object item) {
    answer(item, null);
  }

  @Override
  public void onFailure(Throwable thrown) {
    answer(null, thrown);
  }

  private void answer(@Nullable Object item, @Nullable Throwable thrown) {
    synchronized (this) {
      if (answered) {
        return;
      }
      answered = true;
      result = item;
      failure = thrown;
      if (thread != null) {
        return;
      }
    }
    try {
      onContext(this::finish);
    } catch (Throwable error) {
      reportError(error);
    }
  }

  private void finish() {
    try {
      answerInput();
    } catch (Throwable error) {
      reportError(error);
    }
  }

  private void answerInput() {
    Multi<Message<?>> outputs = NOTHING;
    if (attempt != null) {
      attempt.enterHook();
    }
    try {
      if (failure != null) {
        fail(failure);
      } else if (transaction != null && !transaction.committed().getNow(true)) {
        fail(TransactionalAcks.rolledBack());
      } else if (attempt != null && attempt.isAbandoned()) {
        // The nack changes nothing in the queue, but lets decorators end a request scope or the
        // like.
        fail(new CancellationException("The handler returned too late"));
      } else if (result == null || handler.output() == HandlerMethod.Output.NONE) {
        if (handler.ack() == HandlerMethod.Ack.AFTER) {
          input.ack();
        }
      } else if (handler.output() == HandlerMethod.Output.STREAM) {
        leaveHooks();
        onEnd.accept(stream(result));
        return;
      } else {
        outputs = Multi.createFrom().item(newOutputs().only(result));
      }
    } catch (Throwable thrown) {
      fail(thrown);
    }
    leaveHooks();
    end(outputs);
  }

  private void leaveHooks() {
    if (attempt != null) {
      attempt.leaveHook();
    }
  }

  private ProcessorOutputs newOutputs() {
    return new ProcessorOutputs(handler, input, first ? attempt : null);
  }

  /** The handler runs until its stream ends, and a lapse cancels that stream. */
  private Multi<Message<?>> stream(Object publisher) {
    ProcessorOutputs outputs = newOutputs();
    CompletableFuture<@Nullable Message<?>> ended = new CompletableFuture<>();
    Multi<Message<?>> items =
        ProcessorOutputs.asMulti(publisher)
            .<Message<?>>map(outputs::next)
            .onCompletion()
            .invoke(() -> ended.complete(null));
    cancelWith(() -> ended.cancel(false));
    return Multi.createBy()
        .merging()
        .withRequests(1)
        .streams(items, Uni.createFrom().completionStage(ended).toMulti())
        .onTermination()
        .invoke(
            (thrown, cancelled) -> {
              if (thrown != null) {
                fail(thrown);
              } else if (!cancelled) {
                outputs.complete();
              }
              markEnded();
            })
        .onFailure()
        .recoverWithCompletion();
  }

  private void fail(Throwable thrown) {
    if (!first || handler.ack() == HandlerMethod.Ack.BEFORE) {
      LOG.errorf(thrown, "%s failed", handler.name());
    }
    if (handler.ack() == HandlerMethod.Ack.BEFORE) {
      return;
    }
    try {
      input.nack(thrown);
    } catch (Throwable brokenNack) {
      LOG.errorf(brokenNack, "A message of %s could not be nacked", handler.name());
    }
  }

  private void end(Multi<Message<?>> outputs) {
    markEnded();
    onEnd.accept(outputs);
  }

  private void markEnded() {
    if (attempt != null) {
      attempt.handlerEnded(this);
    }
  }

  @Override
  public synchronized void abort() {
    aborted = true;
    if (thread != null) {
      thread.interrupt();
    }
    if (cancellation != null) {
      cancelLater(cancellation);
    }
  }

  private synchronized void cancelWith(Runnable action) {
    cancellation = action;
    if (aborted) {
      cancelLater(action);
    }
  }

  /** Only a call with an attempt is ever aborted, and an attempt's message always has a context. */
  private void cancelLater(Runnable action) {
    if (context != null) {
      context.runOnContext(
          ignored -> {
            try {
              action.run();
            } finally {
              onFailure(new CancellationException());
            }
          });
    }
  }

  @Override
  public synchronized @Nullable Throwable stackTrace() {
    return thread == null ? null : HookWatch.stackOf("The handler", thread);
  }

  private boolean isOnContext() {
    return context == null || context.equals(Vertx.currentContext());
  }

  private void onContext(Runnable task) {
    if (context == null || isOnContext()) {
      task.run();
    } else {
      context.runOnContext(ignored -> task.run());
    }
  }
}
