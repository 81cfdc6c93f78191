package io.warrenmq.runtime.backend.model;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A message that moves from one back end to another, with its id and its state.
 *
 * @param destination its queue, or the exchange that has yet to route it
 * @param attempts the attempts spent so far
 * @param death set for a dead letter
 */
public record StoredMessage(
    Destination destination,
    MessageId id,
    Envelope envelope,
    Instant dueAt,
    int attempts,
    @Nullable String lastFailure,
    @Nullable Death death) {}
