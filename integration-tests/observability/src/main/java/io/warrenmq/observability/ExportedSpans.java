package io.warrenmq.observability;

import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.context.Context;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.ReadWriteSpan;
import io.opentelemetry.sdk.trace.ReadableSpan;
import io.opentelemetry.sdk.trace.SpanProcessor;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import io.quarkus.arc.Unremovable;
import io.vertx.core.json.Json;
import io.vertx.ext.web.Router;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Keeps the spans that OpenTelemetry exports, and serves them as JSON. */
@Singleton
public class ExportedSpans {
  /** A span, with the ids of those that it links to. */
  public record Exported(
      String name,
      String kind,
      String trace,
      String id,
      String parent,
      List<String> links,
      boolean failed,
      Map<String, String> attributes) {}

  private final InMemorySpanExporter exporter = InMemorySpanExporter.create();

  @Produces
  @Singleton
  @Unremovable
  SpanProcessor processor() {
    return SimpleSpanProcessor.create(exporter);
  }

  /** Tracing runs the application's own code, which may be broken. */
  @Produces
  @Singleton
  @Unremovable
  SpanProcessor brokenForOneQueue() {
    return new SpanProcessor() {
      @Override
      public void onStart(Context parent, ReadWriteSpan span) {
        failFor(span);
      }

      @Override
      public boolean isStartRequired() {
        return true;
      }

      @Override
      public void onEnd(ReadableSpan span) {}

      @Override
      public boolean isEndRequired() {
        return false;
      }
    };
  }

  private static void failFor(ReadableSpan span) {
    if (span.getName().endsWith(" untraceable")) {
      throw new IllegalStateException("Broken");
    }
  }

  void route(@Observes Router router) {
    router
        .get("/spans")
        .handler(
            call ->
                call.end(
                    Json.encode(
                        exporter.getFinishedSpanItems().stream()
                            .map(ExportedSpans::view)
                            .toList())));
  }

  private static Exported view(SpanData span) {
    Map<String, String> attributes = new HashMap<>();
    span.getAttributes().forEach((key, value) -> attributes.put(key.getKey(), value.toString()));
    return new Exported(
        span.getName(),
        span.getKind().name(),
        span.getTraceId(),
        span.getSpanId(),
        span.getParentSpanId(),
        span.getLinks().stream().map(link -> link.getSpanContext().getSpanId()).toList(),
        span.getStatus().getStatusCode() == StatusCode.ERROR,
        attributes);
  }
}
