package io.warrenmq.observability;

import com.fasterxml.jackson.annotation.JsonCreator;
import io.opentelemetry.api.baggage.Baggage;
import io.opentelemetry.api.trace.Tracer;
import io.smallrye.mutiny.Uni;
import io.warrenmq.DeadLetterException;
import io.warrenmq.IncomingMetadata;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.eclipse.microprofile.reactive.messaging.Outgoing;

/** Each handler makes a span, which shows what trace it ran in. */
@Singleton
public class Handlers {
  private static final Semaphore GATE = new Semaphore(0);

  private final Tracer tracer;

  Handlers(Tracer tracer) {
    this.tracer = tracer;
  }

  @Incoming("orders")
  void order(String order, IncomingMetadata metadata) {
    work(order);
    if (order.startsWith("poison")) {
      throw new DeadLetterException("No such order");
    }
    if (order.startsWith("flaky") && metadata.getAttempt() == 1) {
      throw new IllegalStateException("Not yet");
    }
  }

  @Incoming("later")
  void later(String reminder, IncomingMetadata metadata) {
    order(reminder, metadata);
  }

  @Incoming("counted")
  void counted(String order, IncomingMetadata metadata) {
    order(order, metadata);
  }

  @Incoming("raw")
  @Outgoing("refined")
  CompletionStage<String> refine(String raw) {
    return CompletableFuture.supplyAsync(
        () -> raw, CompletableFuture.delayedExecutor(5, TimeUnit.MILLISECONDS));
  }

  @Incoming("refined")
  Uni<Void> refined(String refined) {
    return Uni.createFrom()
        .item(refined)
        .onItem()
        .delayIt()
        .by(Duration.ofMillis(5))
        .invoke(this::work)
        .replaceWithVoid();
  }

  @Incoming("untraceable")
  void untraceable(String payload) {
    work(payload);
  }

  @Incoming("ticker")
  void tick(String news) {
    work(news);
  }

  @Incoming("stubborn")
  void ignoreTheInterrupt(String unused) {
    GATE.acquireUninterruptibly();
  }

  /** A payload whose deserializer ignores the interrupt. */
  public static final class SlowToRead {
    @JsonCreator
    SlowToRead(int unused) {
      GATE.acquireUninterruptibly();
    }
  }

  @Incoming("slow-to-read")
  void read(SlowToRead unused) {}

  void letGo() {
    GATE.release();
  }

  private void work(String payload) {
    tracer
        .spanBuilder("work " + payload)
        .setAttribute("tenant", String.valueOf(Baggage.current().getEntryValue("tenant")))
        .startSpan()
        .end();
  }
}
