package io.warrenmq.runtime.embedded.delivery;

import io.warrenmq.runtime.backend.Subscription;
import io.warrenmq.runtime.embedded.loop.Command;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A subscription that can be used before the broker's thread has made it. */
public final class PendingSubscription implements Subscription, Command {
  private final Supplier<Subscription> subscribe;
  private volatile @Nullable Subscription made;
  private long credit;
  private boolean closed;

  public PendingSubscription(Supplier<Subscription> subscribe) {
    this.subscribe = subscribe;
  }

  @Override
  public boolean run() {
    Subscription real;
    long granted;
    synchronized (this) {
      if (closed) {
        return true;
      }
      real = subscribe.get();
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
