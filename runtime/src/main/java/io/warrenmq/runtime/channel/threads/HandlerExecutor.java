package io.warrenmq.runtime.channel.threads;

import io.vertx.core.Context;
import org.jspecify.annotations.Nullable;

/** The pool that runs a blocking handler. */
public interface HandlerExecutor {
  /**
   * Runs the task on a worker, in the message's context if it has one. It waits while the pool is
   * full.
   *
   * @param queue where the message came from, or empty
   */
  void execute(String queue, @Nullable Context context, Runnable task);
}
