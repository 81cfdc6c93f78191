package io.warrenmq.runtime.backend.model;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** How an attempt ended. A failure is a text for people, and a back end may cut it short. */
public sealed interface Outcome {
  Outcome ACK = new Ack();
  Outcome RELEASE = new Release();

  /** The work is done. */
  record Ack() implements Outcome {}

  /** The message goes back to its place, and spends no attempt. */
  record Release() implements Outcome {}

  /** Spends an attempt and waits: for the delay if there is one, else for the queue's backoff. */
  record Retry(String failure, @Nullable Duration delay) implements Outcome {}

  /** Waits for the delay, and spends no attempt. */
  record Requeue(Duration delay) implements Outcome {}

  /** No further attempt. */
  record DeadLetter(DeathReason reason, String failure) implements Outcome {}
}
