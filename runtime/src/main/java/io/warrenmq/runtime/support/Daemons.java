package io.warrenmq.runtime.support;

import java.util.concurrent.ThreadFactory;

/** Makes daemon threads that have the class loader of whoever made the factory. */
public final class Daemons {
  private Daemons() {}

  public static ThreadFactory named(String name) {
    return of(task -> new Thread(null, task, name, 0, false));
  }

  static ThreadFactory of(ThreadFactory plain) {
    ClassLoader application = Thread.currentThread().getContextClassLoader();
    return task -> {
      Thread thread = plain.newThread(task);
      thread.setDaemon(true);
      thread.setContextClassLoader(application);
      return thread;
    };
  }
}
