package io.warrenmq.runtime.embedded.send;

import io.warrenmq.BrokerFullException;
import java.util.concurrent.atomic.AtomicLong;

/** Bounds the bytes of sends that await the disk. Any thread may call it. */
public final class UnconfirmedBytes {
  private final long most;
  private final AtomicLong total = new AtomicLong();

  public UnconfirmedBytes(long most) {
    this.most = most;
  }

  /** One message alone is always admitted, however small the limit. */
  void admit(int bytes) {
    long before = total.getAndAdd(bytes);
    if (before > 0 && before + bytes > most) {
      release(bytes);
      throw new BrokerFullException(
          ("Sends of %d bytes await the disk, and quarkus.warren.max-unconfirmed-bytes is %d."
                  + " Await some before sending more")
              .formatted(before, most));
    }
  }

  void release(int bytes) {
    total.addAndGet(-bytes);
  }
}
