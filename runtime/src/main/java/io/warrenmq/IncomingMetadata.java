package io.warrenmq;

import io.smallrye.mutiny.Uni;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/** What Warren knows of a delivered message. A handler may take it as its second parameter. */
public interface IncomingMetadata {
  /** The same in every attempt and after a restart, and never used for another message. */
  String getId();

  String getQueue();

  /** Counts from 1. */
  int getAttempt();

  Instant getSentAt();

  /** When this attempt fell due. */
  Instant getDueAt();

  /** Empty if the message was sent without one. */
  String getRoutingKey();

  Map<String, Object> getHeaders();

  Optional<String> getKey();

  Optional<String> getGroup();

  Optional<String> getContentType();

  Optional<String> getCorrelationId();

  /** What ended the attempt before this one. */
  Optional<String> getLastFailure();

  /** Lets the lease run for at least this long from now. Fails if the lease has ended. */
  Uni<Void> extendLease(Duration duration);
}
