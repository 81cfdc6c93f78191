package io.warrenmq.runtime.embedded.journal.disk;

import java.io.IOException;
import java.util.concurrent.Executor;

/**
 * The threads that block on the disk in place of the journal's owner. Each runs its tasks one at a
 * time and in order.
 *
 * @param fileManager prepares and retires segment files
 * @param owner runs a task on the thread that owns the journal. A task throws if the disk failed.
 */
public record DiskExecutors(
    Executor syncer, Executor reader, Executor fileManager, Executor owner) {
  /** Blocking disk work. It returns a follow-up to run on the owner's thread. */
  public interface Task {
    Runnable run() throws IOException;
  }

  public void run(Executor worker, Task task) {
    worker.execute(() -> owner.execute(attempt(task)));
  }

  private static Runnable attempt(Task task) {
    try {
      return task.run();
    } catch (IOException | RuntimeException | Error e) {
      return () -> {
        throw new IllegalStateException(e.toString(), e);
      };
    }
  }
}
