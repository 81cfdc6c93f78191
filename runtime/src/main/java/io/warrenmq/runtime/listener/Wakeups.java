package io.warrenmq.runtime.listener;

import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Submits tasks to event loops, and keeps rejected ones for a retry. Keeping a task allocates
 * nothing, since the heap may be full. Any thread may call it.
 */
final class Wakeups {
  private @Nullable Wakeup firstPostponed;

  /** A reusable task. Requests made before a run are coalesced into that run. */
  final class Wakeup {
    private final Executor loop;
    private final Runnable run;
    private final AtomicBoolean requested = new AtomicBoolean();
    private @Nullable Wakeup nextPostponed;
    private boolean postponed;

    Wakeup(Executor loop, Runnable task) {
      this.loop = loop;
      run =
          () -> {
            requested.set(false);
            task.run();
          };
    }

    void request() {
      if (!requested.get() && requested.compareAndSet(false, true)) {
        submit();
      }
    }

    /** Asks for a run at the next {@link Wakeups#retry}. */
    void requestLater() {
      if (requested.compareAndSet(false, true)) {
        postpone(this);
      }
    }

    private void submit() {
      try {
        loop.execute(run);
      } catch (RejectedExecutionException | Error notTaken) {
        postpone(this);
      }
    }
  }

  private synchronized void postpone(Wakeup wakeup) {
    // A loop may throw after accepting the task, so the same task can arrive here twice.
    if (!wakeup.postponed) {
      wakeup.postponed = true;
      wakeup.nextPostponed = firstPostponed;
      firstPostponed = wakeup;
    }
  }

  /** Submits each postponed task once more. */
  synchronized void retry() {
    Wakeup next = firstPostponed;
    firstPostponed = null;
    while (next != null) {
      Wakeup wakeup = next;
      next = wakeup.nextPostponed;
      wakeup.nextPostponed = null;
      wakeup.postponed = false;
      wakeup.submit();
    }
  }
}
