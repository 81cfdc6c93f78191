package io.warrenmq.runtime.connector;

import io.smallrye.reactive.messaging.GenericPayload;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.runtime.backend.Envelope;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.eclipse.microprofile.reactive.messaging.Metadata;
import org.jspecify.annotations.Nullable;

/**
 * Finds a message's {@link OutgoingMetadata}. {@code addMetadata} takes any object, so a builder
 * that was never built or a whole {@link Metadata} compiles too, and its delay must count.
 */
public final class SendOptions {
  private SendOptions() {}

  public static boolean areOn(Message<?> message) {
    return find(message) != null;
  }

  static OutgoingMetadata of(Message<?> message) {
    Object found = find(message);
    if (found instanceof OutgoingMetadata.Builder unbuilt) {
      return unbuilt.build();
    }
    return found instanceof OutgoingMetadata built ? built : Envelope.NO_METADATA;
  }

  private static @Nullable Object find(Message<?> message) {
    Object found =
        message.getPayload() instanceof GenericPayload<?> generic
            ? find(generic.getMetadata())
            : null;
    return found != null ? found : find(message.getMetadata());
  }

  private static @Nullable Object find(@Nullable Metadata metadata) {
    if (metadata == null) {
      return null;
    }
    return metadata
        .get(OutgoingMetadata.class)
        .map(Object.class::cast)
        .or(() -> metadata.get(OutgoingMetadata.Builder.class))
        .orElseGet(() -> find(metadata.get(Metadata.class).orElse(null)));
  }
}
