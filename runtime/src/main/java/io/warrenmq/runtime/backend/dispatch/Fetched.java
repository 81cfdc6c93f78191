package io.warrenmq.runtime.backend.dispatch;

import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.backend.model.MessageId;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A message that this instance holds, and that the server gives to no other meanwhile. */
public interface Fetched {
  MessageId id();

  /** The attempts spent so far. */
  int attempts();

  long dueMicros();

  /** {@code Expiry.NEVER} if neither the message nor its queue has a TTL. */
  long expiresAtMicros(@Nullable Duration queueTtl);

  Envelope envelope();

  @Nullable String lastFailure();

  /** False once the server has taken the message back, as after a lost connection. */
  boolean isHeld();
}
