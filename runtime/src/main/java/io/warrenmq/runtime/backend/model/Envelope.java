package io.warrenmq.runtime.backend.model;

import io.warrenmq.OutgoingMetadata;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A message as its sender made it. Read back from a back end, the metadata has no delay, delivery
 * time or duplicate rule, since those only steer the send.
 */
@SuppressWarnings("ArrayRecordComponent") // Bodies are handed on without a copy.
public record Envelope(
    byte[] body, @Nullable String contentType, String routingKey, OutgoingMetadata metadata) {
  public static final OutgoingMetadata NO_METADATA = OutgoingMetadata.builder().build();

  /** The metadata's own content type and routing key win over the given ones. */
  public static Envelope of(
      byte[] body, @Nullable String contentType, String routingKey, OutgoingMetadata metadata) {
    return new Envelope(
        body,
        metadata.getContentType().orElse(contentType),
        metadata.getRoutingKey().orElse(routingKey),
        metadata);
  }

  /** The same message with these headers, in place of any that it had by their names. */
  public Envelope withHeaders(Map<String, String> headers) {
    OutgoingMetadata.Builder more = metadata.toBuilder();
    headers.forEach(more::withHeader);
    return new Envelope(body, contentType, routingKey, more.build());
  }
}
