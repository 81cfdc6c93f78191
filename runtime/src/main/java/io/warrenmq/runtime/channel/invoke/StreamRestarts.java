package io.warrenmq.runtime.channel.invoke;

import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import io.warrenmq.runtime.channel.threads.BackgroundTasks;
import io.warrenmq.runtime.support.RateLimitedLog;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.jboss.logging.Logger;

/** Starts the stream of a method again after it has failed. */
public final class StreamRestarts {
  private static final long RESTART_MILLIS = 100;

  private final BackgroundTasks background;
  private final BooleanSupplier stopping;

  public StreamRestarts(BackgroundTasks background, BooleanSupplier stopping) {
    this.background = background;
    this.stopping = stopping;
  }

  /** Subscribes to a method's stream again after each transient failure, until the stop. */
  public Multi<Message<?>> restarting(
      String method, Multi<Message<?>> stream, Predicate<Throwable> transientFailure) {
    RateLimitedLog failures = new RateLimitedLog(Logger.Level.ERROR);
    return stream
        .onFailure(transientFailure)
        .call(
            failure -> {
              failures.log(failure, () -> "The stream of " + method + " failed, and starts again");
              return Uni.createFrom()
                  .emitter(pause -> background.after(RESTART_MILLIS, () -> pause.complete(null)));
            })
        .onFailure(failure -> stopping.getAsBoolean())
        .recoverWithCompletion()
        .onFailure(transientFailure)
        .retry()
        .indefinitely();
  }
}
