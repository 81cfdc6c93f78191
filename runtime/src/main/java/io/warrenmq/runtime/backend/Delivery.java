package io.warrenmq.runtime.backend;

import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.backend.model.Outcome;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * One attempt at one message. Until it is claimed it is only reserved, and a cancel, a TTL, a pause
 * or a stop may take it back. Any thread may call it.
 */
public interface Delivery {
  /**
   * Starts the lease. Call it just before the handler gets the message.
   *
   * @param onLapse runs on the back end's thread if the lease lapses. The message's group then
   *     waits until this delivery is settled, which has no other effect.
   * @return false if the message was taken back. The delivery is then void, and has used its
   *     credit.
   */
  boolean claim(Runnable onLapse);

  /**
   * Ends the attempt, claimed or not, and makes room for the next delivery at once.
   *
   * @return false if it had ended before
   */
  boolean settle(Outcome outcome);

  /**
   * Lets the lease run for at least this long from now.
   *
   * @return false if it has ended
   */
  boolean extendLease(Duration duration);

  /** Gives a running lease the queue's usual length from now, however far it was extended. */
  void renewLease();

  MessageId id();

  String queue();

  /** Counts from 1. */
  int attempt();

  Instant dueAt();

  /** Decoded at each call, on the caller's thread. */
  Envelope envelope();

  Optional<String> lastFailure();
}
