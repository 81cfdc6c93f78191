package io.warrenmq.runtime.channel.produce;

import io.smallrye.reactive.messaging.GenericPayload;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.channel.consume.DeliveryMetadata;
import java.util.regex.Pattern;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.eclipse.microprofile.reactive.messaging.Metadata;
import org.jspecify.annotations.Nullable;

/**
 * Works out how a message is to be sent, from all that it carries. Each of these overrides what it
 * sets in those before it: what an output inherits from its input, the options that the message had
 * before a decorator, and its present {@link OutgoingMetadata}.
 */
public final class SendOptions {
  /**
   * Headers that describe how one message was routed and delivered, and so are wrong on another.
   */
  private static final Pattern NOT_INHERITED =
      Pattern.compile("x-(delay|death|(first|last)-death-.*|delivery-count|acquired-count)|B?CC");

  /** Metadata holds one object of each class, so a later {@code OutgoingMetadata} evicts one. */
  private record Earlier(OutgoingMetadata options) {}

  private record Inherited(OutgoingMetadata options) {}

  private SendOptions() {}

  public static boolean areOn(Message<?> message) {
    return asked(message) != null;
  }

  static OutgoingMetadata of(Message<?> message) {
    OutgoingMetadata options = merge(inherited(message), asked(message));
    return options == null ? Envelope.NO_METADATA : options;
  }

  /** Keeps the message's options from being replaced by the decorator that gets it next. */
  public static Message<?> remember(Message<?> message) {
    OutgoingMetadata options = asked(message);
    return options == null ? message : message.addMetadata(new Earlier(options));
  }

  /** Gives a decorator's result the metadata of the original that it lacks. */
  static Message<?> restore(Message<?> original, Message<?> result) {
    Metadata metadata = remember(original).getMetadata().without(OutgoingMetadata.class);
    for (Object own : result.getMetadata()) {
      metadata = metadata.with(own);
    }
    return result.withMetadata(metadata);
  }

  /** For an output that its method built anew, and that so lacks the input's metadata. */
  public static Message<?> inherit(Message<?> input, Message<?> output) {
    OutgoingMetadata options = inherited(input);
    return options == null || inherited(output) != null
        ? output
        : output.addMetadata(new Inherited(options));
  }

  private static @Nullable OutgoingMetadata inherited(Message<?> message) {
    Metadata metadata = message.getMetadata();
    DeliveryMetadata input = metadata.get(DeliveryMetadata.class).orElse(null);
    if (input == null) {
      return metadata.get(Inherited.class).map(Inherited::options).orElse(null);
    }
    if (input.getGroup().isEmpty()
        && input.getCorrelationId().isEmpty()
        && input.getHeaders().isEmpty()) {
      return null;
    }
    OutgoingMetadata.Builder kept = OutgoingMetadata.builder();
    input.getGroup().ifPresent(kept::withGroup);
    input.getCorrelationId().ifPresent(kept::withCorrelationId);
    input.getHeaders().entrySet().stream()
        .filter(header -> !NOT_INHERITED.matcher(header.getKey()).matches())
        .forEach(header -> kept.withHeader(header.getKey(), header.getValue()));
    return kept.build();
  }

  private static @Nullable OutgoingMetadata asked(Message<?> message) {
    Metadata metadata = message.getMetadata();
    OutgoingMetadata present = within(metadata);
    OutgoingMetadata ofPayload =
        message.getPayload() instanceof GenericPayload<?> generic
            ? within(generic.getMetadata())
            : null;
    Earlier earlier = metadata.get(Earlier.class).orElse(null);
    return earlier == null
        ? merge(present, ofPayload)
        : merge(merge(ofPayload, earlier.options()), present);
  }

  /** {@code addMetadata} takes any object, so an unbuilt builder or a whole Metadata counts too. */
  private static @Nullable OutgoingMetadata within(@Nullable Metadata metadata) {
    if (metadata == null) {
      return null;
    }
    OutgoingMetadata nested = within(metadata.get(Metadata.class).orElse(null));
    OutgoingMetadata unbuilt =
        metadata
            .get(OutgoingMetadata.Builder.class)
            .map(OutgoingMetadata.Builder::build)
            .orElse(null);
    return merge(merge(nested, unbuilt), metadata.get(OutgoingMetadata.class).orElse(null));
  }

  private static @Nullable OutgoingMetadata merge(
      @Nullable OutgoingMetadata earlier, @Nullable OutgoingMetadata later) {
    if (earlier == null || later == null) {
      return later == null ? earlier : later;
    }
    return earlier.toBuilder().withAll(later).build();
  }
}
