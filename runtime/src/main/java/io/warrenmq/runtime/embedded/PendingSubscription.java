package io.warrenmq.runtime.embedded;

import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.Subscription;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A subscription that can be used before the broker's thread has made it. */
final class PendingSubscription implements Subscription, Command {
  private final String queue;
  private final int prefetch;
  private final Consumer<Delivery> receiver;
  private volatile @Nullable Subscription made;
  private long credit;
  private boolean closed;

  PendingSubscription(String queue, int prefetch, Consumer<Delivery> receiver) {
    this.queue = queue;
    this.prefetch = prefetch;
    this.receiver = receiver;
  }

  @Override
  public boolean run(Engine engine) {
    Subscription real;
    long granted;
    synchronized (this) {
      if (closed) {
        return true;
      }
      real = engine.registry.ensureQueue(queue).deliveries.consumers.joinLocal(prefetch, receiver);
      made = real;
      granted = credit;
    }
    real.request(granted);
    return true;
  }

  @Override
  public void request(long count) {
    if (made == null) {
      synchronized (this) {
        if (made == null) {
          credit = credit + count < 0 ? Long.MAX_VALUE : credit + count;
          return;
        }
      }
    }
    made.request(count);
  }

  @Override
  public void close() {
    synchronized (this) {
      closed = true;
    }
    if (made != null) {
      made.close();
    }
  }
}
