package io.warrenmq.interop;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.smallrye.mutiny.Uni;
import io.warrenmq.IncomingMetadata;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.Warren;
import jakarta.enterprise.context.ApplicationScoped;
import java.time.Duration;
import java.util.Map;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.jspecify.annotations.Nullable;

/** Sends and receives in Java on behalf of the tests, which steer it through queues. */
@ApplicationScoped
public class JavaSide {
  /** What a Java handler was given. */
  public record Seen(
      String body, @Nullable String contentType, Map<String, Object> headers, long delayMillis) {}

  /** What Java code is to send. */
  public record Order(
      String queue,
      String body,
      String contentType,
      Map<String, Object> headers,
      long delayMillis) {}

  private final Warren warren;

  JavaSide(Warren warren) {
    this.warren = warren;
  }

  @Incoming("to-java")
  Uni<Void> report(byte[] body, IncomingMetadata metadata) {
    Seen seen =
        new Seen(
            new String(body, UTF_8),
            metadata.getContentType().orElse(null),
            metadata.getHeaders(),
            Duration.between(metadata.getSentAt(), metadata.getDueAt()).toMillis());
    return warren.queue("java-saw").send(seen).replaceWithVoid();
  }

  @Incoming("java-orders")
  Uni<Void> send(Order order) {
    OutgoingMetadata.Builder metadata =
        OutgoingMetadata.builder().withContentType(order.contentType());
    if (order.delayMillis() > 0) {
      metadata.withDelay(Duration.ofMillis(order.delayMillis()));
    }
    order.headers().forEach(metadata::withHeader);
    return warren.queue(order.queue()).send(order.body(), metadata.build()).replaceWithVoid();
  }
}
