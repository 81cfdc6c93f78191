package io.warrenmq.runtime.embedded.delivery;

import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.embedded.records.Contents;
import io.warrenmq.runtime.embedded.records.History;
import java.time.Duration;

/** A delivery to another process. Settle it once its lease lapses, or its group stays blocked. */
public interface RemoteDelivery extends Delivery {
  /** Decoded at each call, on the caller's thread. */
  Contents contents();

  History history();

  /** Whether a consumer may have had it before. */
  boolean isRedelivered();

  /** Lets the lease end this long from now, be that sooner or later. False if it has ended. */
  boolean setLease(Duration duration);

  /**
   * Says that the body is no longer needed. A client-declared queue then frees it, so that a
   * consumer that acks late does not use up the memory of others.
   */
  void passedOn();
}
