package io.warrenmq.runtime.embedded.loop;

import static java.util.Objects.requireNonNull;

import io.warrenmq.WarrenException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jctools.queues.atomic.MpscUnboundedAtomicArrayQueue;
import org.jspecify.annotations.Nullable;

/** The queue of commands to the broker's thread, on which that thread sleeps. */
public final class Mailbox {
  private static final int AWAKE = 0;

  /** Asleep for a moment only, so only an urgent command needs to wake the thread. */
  private static final int SHORT_SLEEP = 1;

  private static final int LONG_SLEEP = 2;

  private final MpscUnboundedAtomicArrayQueue<Command> commands =
      new MpscUnboundedAtomicArrayQueue<>(4096);
  private final ConcurrentLinkedQueue<Runnable> completions = new ConcurrentLinkedQueue<>();
  private final AtomicInteger state = new AtomicInteger(AWAKE);
  private volatile @Nullable Thread sleeper;
  private volatile @Nullable WarrenException closedBecause;
  private volatile @Nullable Throwable abortedBy;

  public void post(Command command) {
    post(command, true);
  }

  public void post(Command command, boolean urgent) {
    try {
      commands.offer(command);
    } catch (OutOfMemoryError e) {
      // A lost ack or wake-up would stall its queue for good, so the store stops.
      abort(e);
      command.abandon(new WarrenException(FaultLog.STOPPED, e));
      return;
    }
    // The offer's atomic update comes before these reads, and the broker writes its flags before
    // its last check of the queue. So one side always sees the other.
    if (closedBecause != null) {
      abandonAll();
    } else {
      wakeFrom(urgent ? SHORT_SLEEP : LONG_SLEEP);
    }
  }

  /** For the disk threads. A completion runs even while a command waits for room. */
  public void complete(Runnable completion) {
    completions.add(completion);
    wakeFrom(SHORT_SLEEP);
  }

  /** Has the broker stop the store, for a fault on another thread. It allocates nothing. */
  public void abort(Throwable cause) {
    if (abortedBy == null) {
      abortedBy = cause;
    }
    wakeFrom(SHORT_SLEEP);
  }

  private void wakeFrom(int depth) {
    int now = state.get();
    if (now >= depth && state.compareAndSet(now, AWAKE)) {
      LockSupport.unpark(sleeper);
    }
  }

  // The rest is for the broker's thread.

  public @Nullable Command peek() {
    return commands.peek();
  }

  public void removeFirst() {
    commands.poll();
  }

  public @Nullable Runnable pollCompletion() {
    return completions.poll();
  }

  public boolean hasCommands() {
    return !commands.isEmpty();
  }

  public boolean hasCompletions() {
    return !completions.isEmpty() || abortedBy != null;
  }

  public @Nullable Throwable abortedBy() {
    return abortedBy;
  }

  /** Waits at most that long, unless there is work. */
  public void await(long micros, boolean shortSleep, BooleanSupplier hasWork) {
    sleeper = Thread.currentThread();
    state.set(shortSleep ? SHORT_SLEEP : LONG_SLEEP);
    if (!hasWork.getAsBoolean()) {
      LockSupport.parkNanos(this, TimeUnit.MICROSECONDS.toNanos(micros));
    }
    state.set(AWAKE);
  }

  /** Every command that is here or comes later is abandoned. */
  public void close(WarrenException reason) {
    closedBecause = reason;
    abandonAll();
  }

  private void abandonAll() {
    for (Command command = pollAfterClose(); command != null; command = pollAfterClose()) {
      try {
        command.abandon(requireNonNull(closedBecause));
      } catch (OutOfMemoryError e) {
        // The command's caller has not been failed yet, so keep it for the next attempt.
        commands.offer(command);
        throw e;
      }
    }
  }

  private synchronized @Nullable Command pollAfterClose() {
    return commands.poll();
  }
}
