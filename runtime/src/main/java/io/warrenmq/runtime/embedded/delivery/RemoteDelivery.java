package io.warrenmq.runtime.embedded.delivery;

import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.embedded.records.Contents;
import io.warrenmq.runtime.embedded.records.History;
import java.time.Duration;

/** A delivery to another process. After a lapse, settle it at once, or its group waits. */
public interface RemoteDelivery extends Delivery {
  /** Decoded at each call, on the caller's thread. */
  Contents contents();

  History history();

  /** Whether a consumer may have had it before. */
  boolean isRedelivered();

  /** Lets the lease end this long from now, be that sooner or later. False if it has ended. */
  boolean setLease(Duration duration);

  /**
   * Says that the caller will only settle it from now on. In a client's own queue its body then
   * leaves memory, so a consumer that acks late holds up no other.
   */
  void passedOn();
}
