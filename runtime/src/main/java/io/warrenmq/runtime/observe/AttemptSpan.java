package io.warrenmq.runtime.observe;

import io.opentelemetry.api.trace.Span;
import io.smallrye.reactive.messaging.TracingMetadata;
import io.warrenmq.runtime.backend.model.Outcome;
import io.warrenmq.runtime.telemetry.Tracing;
import org.jspecify.annotations.Nullable;

/** Records an attempt's outcome on its span. */
final class AttemptSpan implements Tracing.Trace {
  private static final String OUTCOME = "messaging.warren.outcome";

  private final Span span;
  private final TracingMetadata metadata;
  private volatile @Nullable Throwable failure;
  private volatile boolean cutOff;

  AttemptSpan(Span span, TracingMetadata metadata) {
    this.span = span;
    this.metadata = metadata;
  }

  @Override
  public Object metadata() {
    return metadata;
  }

  @Override
  public void failed(Throwable thrown) {
    failure = thrown;
  }

  @Override
  public void cutOff(String why) {
    cutOff = true;
    Spans.markFailed(span.setAttribute(OUTCOME, "cut_off"), "cut_off", "Cut off, since " + why);
  }

  @Override
  public void settled(Outcome outcome) {
    if (cutOff) {
      return;
    }
    span.setAttribute(OUTCOME, nameOf(outcome));
    Throwable thrown = failure;
    // A requeue needs a cause, as every nack does, but spends no attempt and is no error.
    if (thrown != null && !(outcome instanceof Outcome.Requeue)) {
      Spans.markFailed(span, thrown);
    }
  }

  private static String nameOf(Outcome outcome) {
    if (outcome instanceof Outcome.Ack) {
      return "ack";
    }
    if (outcome instanceof Outcome.Retry) {
      return "nack";
    }
    if (outcome instanceof Outcome.Requeue) {
      return "requeue";
    }
    return outcome instanceof Outcome.DeadLetter ? "dead_letter" : "release";
  }

  @Override
  public void end() {
    Spans.end(span);
  }
}
