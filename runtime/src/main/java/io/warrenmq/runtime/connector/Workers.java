package io.warrenmq.runtime.connector;

import io.vertx.core.Context;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/** The pool that runs a blocking handler. */
public interface Workers {
  /** Runs the task on a worker, in the message's context if it has one. */
  void execute(@Nullable Context context, Runnable task);

  static void onDefaultPool(Context context, Runnable task) {
    var unused = context.executeBlocking(Executors.callable(task), false);
  }
}
