package io.warrenmq.runtime.support;

import java.util.concurrent.ThreadFactory;

/**
 * A thread that runs what follows a send, such as an ack function. A send from such a thread never
 * waits for room, since the room may be freed only by the callbacks behind it.
 */
public final class CallbackThread extends Thread {
  /** The most threads in each pool of them. */
  public static final int MAX_THREADS = 200;

  private CallbackThread(Runnable task, String name) {
    super(null, task, name, 0, false);
  }

  public static boolean isCurrent() {
    return currentThread() instanceof CallbackThread;
  }

  /** Makes daemons with the caller's class loader. */
  public static ThreadFactory factory(String name) {
    return Daemons.of(task -> new CallbackThread(task, name));
  }
}
