package io.warrenmq.runtime.backend.dispatch;

import io.warrenmq.runtime.backend.policy.Disposition;
import java.util.concurrent.CompletionStage;

/**
 * One queue on a server, as its {@link Dispatcher} uses it. The dispatcher holds its own monitor
 * during each call, so none may block.
 */
public interface QueueSource<M extends Fetched> {
  /** A consumer has come or gone. */
  void consumersChanged();

  /** A consumer has more room. The source offers messages to the dispatcher as it gets them. */
  void want();

  /** Completes with false if the server had taken the message back, so that nothing changed. */
  CompletionStage<Boolean> apply(M message, Disposition disposition);

  /** Whether a released message may wait in memory. If not, it is put back by {@link #apply}. */
  boolean mayBuffer(M message);

  /** Asked before each delivery. True if the source has instead sent the message elsewhere. */
  boolean divert(M message);

  /** Whether buffered messages must wait. The source calls the dispatcher when they need not. */
  boolean isPaused();
}
