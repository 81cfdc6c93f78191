package io.warrenmq.runtime.observe;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanBuilder;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.propagation.TextMapGetter;
import io.opentelemetry.context.propagation.TextMapPropagator;
import io.smallrye.reactive.messaging.TracingMetadata;
import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.Sender;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.telemetry.Tracing;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.eclipse.microprofile.reactive.messaging.Metadata;
import org.jspecify.annotations.Nullable;

/** Starts a span for each send and each attempt, by OpenTelemetry's messaging conventions. */
@Singleton
public class WarrenTracing implements Tracing {
  /** A message that is due this soon after its send counts as part of the sender's work. */
  private static final Duration AT_ONCE = Duration.ofSeconds(1);

  /** The random suffix of a temporary queue. Span names omit it, to keep their cardinality low. */
  private static final Pattern TEMPORARY = Pattern.compile("\\.tmp-[0-9a-f-]{36}$");

  private static final TextMapGetter<Map<String, Object>> HEADERS =
      new TextMapGetter<>() {
        @Override
        public Iterable<String> keys(Map<String, Object> headers) {
          return headers.keySet();
        }

        @Override
        public @Nullable String get(@Nullable Map<String, Object> headers, String name) {
          Object value = headers == null ? null : headers.get(name);
          return value instanceof byte[] bytes
              ? new String(bytes, UTF_8)
              : Objects.toString(value, null);
        }
      };

  private final Tracer tracer;
  private final TextMapPropagator propagator;

  WarrenTracing(OpenTelemetry openTelemetry) {
    tracer = openTelemetry.getTracer("io.warrenmq");
    propagator = openTelemetry.getPropagators().getTextMapPropagator();
  }

  @Override
  public Sender traced(Destination destination, Metadata origin, Sender sender) {
    return (envelope, confirm) -> {
      Span span;
      Envelope carrying;
      try {
        Context cause = cause(origin);
        span =
            span("send", destination.name(), envelope)
                .setSpanKind(SpanKind.PRODUCER)
                .setParent(cause)
                .startSpan();
        carrying = envelope.withHeaders(headersOf(cause.with(span)));
      } catch (RuntimeException broken) {
        Spans.report(broken);
        sender.send(envelope, confirm);
        return;
      }
      sender.send(carrying, new SendSpan(span, confirm));
    };
  }

  private Map<String, String> headersOf(Context context) {
    Map<String, String> headers = new HashMap<>();
    propagator.inject(context, headers, (unused, name, value) -> headers.put(name, value));
    return headers;
  }

  /** Prefers the trace in the message's metadata, since a processor may emit on any thread. */
  private static Context cause(Metadata origin) {
    return origin
        .get(TracingMetadata.class)
        .map(TracingMetadata::getCurrentContext)
        .filter(carried -> Span.fromContext(carried).getSpanContext().isValid())
        .orElseGet(Context::current);
  }

  @Override
  public @Nullable Trace begin(Delivery delivery, Envelope envelope) {
    try {
      return startAttempt(delivery, envelope);
    } catch (RuntimeException broken) {
      Spans.report(broken);
      return null;
    }
  }

  @SuppressWarnings("MustBeClosedChecker") // The scope is the attempt's context, and ends with it.
  private Trace startAttempt(Delivery delivery, Envelope envelope) {
    Context sent = propagator.extract(Context.root(), envelope.metadata().getHeaders(), HEADERS);
    Context parent = continuesTheSend(delivery) ? sent : sent.with(Span.getInvalid());
    Span span =
        span("process", delivery.queue(), envelope)
            .setSpanKind(SpanKind.CONSUMER)
            .setParent(parent)
            .addLink(Span.fromContext(sent).getSpanContext())
            .setAttribute(Spans.MESSAGE_ID, delivery.id().toString())
            .setAttribute("messaging.warren.attempt", delivery.attempt())
            .startSpan();
    Context current = parent.with(span);
    var unused = current.makeCurrent();
    return new AttemptSpan(span, TracingMetadata.with(current, sent));
  }

  /** Otherwise a trace could last for years, or for ever in a recurring job. */
  private static boolean continuesTheSend(Delivery delivery) {
    return delivery.attempt() == 1
        && delivery.dueAt().isBefore(delivery.id().sentAt().plus(AT_ONCE));
  }

  private SpanBuilder span(String operation, String destination, Envelope envelope) {
    String stableName = TEMPORARY.matcher(destination).replaceFirst("");
    SpanBuilder span =
        tracer
            .spanBuilder(operation + " " + stableName)
            .setAttribute("messaging.system", "warren")
            .setAttribute("messaging.operation.name", operation)
            .setAttribute("messaging.operation.type", operation)
            .setAttribute("messaging.destination.name", destination)
            .setAttribute("messaging.message.body.size", envelope.body().length);
    if (!stableName.equals(destination)) {
      span.setAttribute("messaging.destination.temporary", true);
    }
    if (!envelope.routingKey().isEmpty()) {
      span.setAttribute("messaging.warren.routing_key", envelope.routingKey());
    }
    envelope
        .metadata()
        .getCorrelationId()
        .ifPresent(id -> span.setAttribute("messaging.message.conversation_id", id));
    return span;
  }
}
