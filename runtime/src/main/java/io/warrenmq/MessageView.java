package io.warrenmq;

import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/**
 * A stored message, as browsing shows it.
 *
 * @param attempts the attempts spent so far; for a dead letter, those spent before it died
 * @param reason why a dead letter died: {@code max-attempts}, {@code rejected}, {@code unreadable},
 *     {@code expired}, {@code unroutable}, {@code crashed} or {@code max-length}
 */
@SuppressWarnings("ArrayRecordComponent") // Each view has its own copy of the body.
public record MessageView(
    String id,
    byte[] body,
    Optional<String> contentType,
    Map<String, Object> headers,
    Optional<String> key,
    int attempts,
    Instant sentAt,
    Instant dueAt,
    Optional<String> reason,
    Optional<String> lastFailure,
    Optional<Instant> diedAt) {}
