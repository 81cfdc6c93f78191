package io.warrenmq.runtime.admin;

import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.infrastructure.Infrastructure;
import io.smallrye.mutiny.subscription.UniEmitter;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.warrenmq.runtime.framework.Streams;
import io.warrenmq.runtime.support.FatalError;
import io.warrenmq.runtime.transaction.TransactionLocator;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes results off the back end's threads, where an application's code must never run: to the
 * subscriber's event loop if it has one, and else to a worker.
 */
final class ResultDispatcher implements AutoCloseable {
  private final ResultThreads workers = new ResultThreads();
  private final FatalError fatal;

  ResultDispatcher(FatalError fatal) {
    this.fatal = fatal;
  }

  /** Runs the task at once, unless replies are piling up; then it waits behind them. */
  void afterWaitingReplies(Runnable task) {
    if (workers.areAllBusy()) {
      workers.execute(task);
    } else {
      task.run();
    }
  }

  /** Makes the call anew for each subscriber. What the call throws becomes the failure. */
  <T> Uni<T> of(Supplier<CompletableFuture<T>> call) {
    return Uni.createFrom().emitter(emitter -> forward(call.get(), emitter));
  }

  /**
   * The same for a call that follows a transaction: the subscriber's, or else the one that the Uni
   * was made in. With Mutiny's context propagation, the second would always replace the first.
   */
  <T> Uni<T> following(TransactionLocator transactions, Supplier<CompletableFuture<T>> call) {
    Executor scope = Objects.requireNonNullElse(transactions.capture(), Runnable::run);
    return Streams.uni(
        emitter -> {
          CompletableFuture<T> reply =
              CompletableFuture.completedFuture(call).thenComposeAsync(Supplier::get, scope);
          if (transactions.isPresent() && Infrastructure.canCallerThreadBeBlocked()) {
            // Answers on this thread, or context propagation would share the transaction with
            // another.
            reply.handle((item, failure) -> answer(emitter, item, failure)).join().run();
          } else {
            forward(reply, emitter);
          }
        });
  }

  private <T> void forward(CompletableFuture<T> reply, UniEmitter<? super T> emitter) {
    Context context = Vertx.currentContext();
    var unused =
        reply.whenComplete(
            (item, failure) -> {
              try {
                handOver(context, answer(emitter, item, failure));
              } catch (Throwable error) {
                fatal.record(error);
              }
            });
  }

  private static <T> Runnable answer(
      UniEmitter<? super T> emitter, T item, @Nullable Throwable failure) {
    if (failure == null) {
      return () -> emitter.complete(item);
    }
    return () ->
        emitter.fail(failure instanceof CompletionException ? failure.getCause() : failure);
  }

  private void handOver(@Nullable Context context, Runnable task) {
    // A worker context runs one task at a time, and its present task may wait for this result.
    if (context == null || !context.isEventLoopContext()) {
      workers.execute(task);
      return;
    }
    try {
      context.runOnContext(ignored -> task.run());
    } catch (RejectedExecutionException stopping) {
      workers.execute(task);
    }
  }

  @Override
  public void close() {
    workers.close();
  }
}
