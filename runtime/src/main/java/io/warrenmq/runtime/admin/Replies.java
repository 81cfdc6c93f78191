package io.warrenmq.runtime.admin;

import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.subscription.UniEmitter;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Supplier;
import org.jboss.threads.EnhancedQueueExecutor;
import org.jspecify.annotations.Nullable;

/**
 * Takes results off the back end's threads, where an application's code must never run: to the
 * subscriber's event loop if it has one, and else to a worker.
 */
final class Replies implements AutoCloseable {
  private static final int MAX_WORKERS = 200;

  /** Not the application's pool: all of its threads may be waiting for these very results. */
  private final ExecutorService workers;

  Replies() {
    ClassLoader application = Thread.currentThread().getContextClassLoader();
    workers =
        new EnhancedQueueExecutor.Builder()
            .setCorePoolSize(0)
            .setMaximumPoolSize(MAX_WORKERS)
            .setRegisterMBean(false)
            .setThreadFactory(
                task -> {
                  Thread thread = new Thread(task, "warren-reply");
                  thread.setDaemon(true);
                  thread.setContextClassLoader(application);
                  return thread;
                })
            .build();
  }

  /** Makes the call anew for each subscriber. What the call throws becomes the failure. */
  <T> Uni<T> of(Supplier<CompletableFuture<T>> call) {
    return Uni.createFrom().emitter(emitter -> forward(call.get(), emitter));
  }

  private <T> void forward(CompletableFuture<T> reply, UniEmitter<? super T> emitter) {
    Context context = Vertx.currentContext();
    var unused =
        reply.whenCompleteAsync(
            (item, failure) -> {
              if (failure == null) {
                emitter.complete(item);
              } else {
                emitter.fail(failure instanceof CompletionException ? failure.getCause() : failure);
              }
            },
            task -> handOver(context, task));
  }

  private void handOver(@Nullable Context context, Runnable task) {
    try {
      // A worker context runs one task at a time, and the present one may be the one that waits.
      if (context != null && context.isEventLoopContext()) {
        context.runOnContext(ignored -> task.run());
      } else {
        workers.execute(task);
      }
    } catch (RejectedExecutionException stopping) {
      ForkJoinPool.commonPool().execute(task);
    }
  }

  @Override
  public void close() {
    workers.shutdown();
  }
}
