package io.warrenmq.runtime.observe;

import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.StatusCode;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jboss.logging.Logger;

/** Helpers shared by the spans of sends and of attempts. */
final class Spans {
  static final String MESSAGE_ID = "messaging.message.id";
  private static final String ERROR_TYPE = "error.type";

  private static final Logger LOG = Logger.getLogger(Spans.class);
  private static final AtomicBoolean REPORTED = new AtomicBoolean();

  private Spans() {}

  static void end(Span span) {
    try {
      span.end();
    } catch (RuntimeException broken) {
      report(broken);
    }
  }

  /** A failure in the application's sampler, propagator or processor must not lose a message. */
  static void report(RuntimeException broken) {
    LOG.log(
        REPORTED.getAndSet(true) ? Logger.Level.DEBUG : Logger.Level.WARN,
        "Tracing failed, and the message goes on without it. Later failures are logged at DEBUG",
        broken);
  }

  static void markFailed(Span span, Throwable failure) {
    span.recordException(failure);
    markFailed(span, failure.getClass().getName(), Objects.toString(failure.getMessage(), ""));
  }

  static void markFailed(Span span, String type, String description) {
    span.setAttribute(ERROR_TYPE, type).setStatus(StatusCode.ERROR, description);
  }
}
