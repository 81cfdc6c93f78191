package io.warrenmq.runtime.observe;

import io.opentelemetry.api.trace.Span;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Confirm;
import io.warrenmq.runtime.backend.model.MessageId;

/** Ends the span of a send when the message is stored or refused. */
record SendSpan(Span span, Confirm confirm) implements Confirm {
  @Override
  public void stored(MessageId id) {
    Spans.end(span.setAttribute(Spans.MESSAGE_ID, id.toString()));
    confirm.stored(id);
  }

  @Override
  public void refused(WarrenException reason) {
    Spans.markFailed(span, reason);
    Spans.end(span);
    confirm.refused(reason);
  }
}
