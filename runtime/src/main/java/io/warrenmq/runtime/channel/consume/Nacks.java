package io.warrenmq.runtime.channel.consume;

import io.warrenmq.DeadLetterException;
import io.warrenmq.NackMetadata;
import io.warrenmq.RetryAfterException;
import io.warrenmq.runtime.backend.model.DeathReason;
import io.warrenmq.runtime.backend.model.Outcome;
import io.warrenmq.runtime.support.FailureText;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.eclipse.microprofile.reactive.messaging.Metadata;
import org.jspecify.annotations.Nullable;

/** Reads what a nack asks for. */
final class Nacks {
  /** Causes can form a cycle. */
  private static final int MAX_CAUSES = 16;

  private Nacks() {}

  /** The metadata decides, then the outermost of Warren's exceptions, then the queue's policy. */
  static Outcome outcome(Throwable failure, @Nullable Metadata metadata) {
    String text = FailureText.of(failure);
    NackMetadata requested =
        metadata == null ? null : metadata.get(NackMetadata.class).orElse(null);
    if (requested != null) {
      return switch (requested.getAction()) {
        case RETRY -> new Outcome.Retry(text, requested.getDelay());
        case REQUEUE -> new Outcome.Requeue(requested.getDelay());
        case DEAD_LETTER -> new Outcome.DeadLetter(DeathReason.REJECTED, text);
      };
    }
    for (Throwable cause : causes(failure)) {
      if (cause instanceof RetryAfterException retry) {
        return new Outcome.Retry(text, retry.getDelay());
      }
      if (cause instanceof DeadLetterException) {
        return new Outcome.DeadLetter(DeathReason.REJECTED, text);
      }
    }
    return new Outcome.Retry(text, null);
  }

  /** Nacks the messages that a failed stream held, since any of them may be the cause. */
  static void nackAll(List<Attempt> suspects, Throwable failure) {
    // A DeadLetterException or RetryAfterException was meant for one message, so it is hidden.
    Throwable reason =
        suspects.size() == 1
            ? failure
            : new IllegalStateException("Its stream failed: " + FailureText.of(failure));
    suspects.forEach(attempt -> attempt.nack(reason, null));
  }

  /** An error, such as a full heap, says nothing about the payload, so it costs only an attempt. */
  static Outcome ofReading(Throwable failure) {
    return causes(failure).stream().anyMatch(Error.class::isInstance)
        ? new Outcome.Retry(FailureText.of(failure), null)
        : new Outcome.DeadLetter(DeathReason.UNREADABLE, FailureText.of(failure));
  }

  private static List<Throwable> causes(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
        .limit(MAX_CAUSES)
        .distinct()
        .toList();
  }
}
