package io.warrenmq.runtime.embedded;

import io.warrenmq.runtime.embedded.loop.Mailbox;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * One thread that runs tasks in order. Unlike the JDK's executors it allocates nothing between
 * tasks, so a full heap cannot end it and leave tasks that nobody runs.
 */
final class WorkerThread implements Executor {
  private final ConcurrentLinkedQueue<Runnable> tasks = new ConcurrentLinkedQueue<>();
  private final Thread thread;
  private final Mailbox mailbox;
  private volatile boolean finishing;

  /** A task that throws stops the broker, through the mailbox. */
  WorkerThread(String name, Mailbox mailbox) {
    this.mailbox = mailbox;
    thread = new Thread(null, this::work, name, 0, false);
    thread.setDaemon(true);
  }

  @Override
  public synchronized void execute(Runnable task) {
    tasks.add(task);
    if (thread.getState() == Thread.State.NEW) {
      thread.start();
    }
    LockSupport.unpark(thread);
  }

  private void work() {
    while (!finishing || !tasks.isEmpty()) {
      Runnable task = tasks.poll();
      if (task == null) {
        LockSupport.park(this);
        // An interrupt would keep the thread from parking, and close the next file that it uses.
        Thread.interrupted();
      } else {
        try {
          task.run();
        } catch (RuntimeException | Error e) {
          mailbox.abort(e);
        }
      }
    }
  }

  /** The thread ends once it has run the tasks that it has. */
  void finish() {
    finishing = true;
    LockSupport.unpark(thread);
  }

  /** Returns whether the thread ended by that {@link System#nanoTime}. Keeps the interrupt flag. */
  boolean finishBy(long deadlineNanos) {
    finish();
    boolean interrupted = false;
    while (thread.isAlive() && deadlineNanos - System.nanoTime() > 0) {
      try {
        TimeUnit.NANOSECONDS.timedJoin(thread, deadlineNanos - System.nanoTime());
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    return !thread.isAlive();
  }
}
