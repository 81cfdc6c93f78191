package io.warrenmq.runtime.framework.smallrye;

import io.smallrye.mutiny.Multi;
import io.smallrye.reactive.messaging.ChannelRegistry;
import io.smallrye.reactive.messaging.PublisherDecorator;
import io.smallrye.reactive.messaging.SubscriberDecorator;
import io.smallrye.reactive.messaging.providers.helpers.MultiUtils;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.channel.attributes.Direction;
import io.warrenmq.runtime.channel.plan.ChannelPlan;
import io.warrenmq.runtime.channel.plan.OwnedChannels;
import io.warrenmq.runtime.channel.produce.SendOptions;
import io.warrenmq.runtime.framework.Streams;
import io.warrenmq.runtime.support.RateLimitedLog;
import jakarta.inject.Singleton;
import java.util.List;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.jboss.logging.Logger;

/**
 * Fails a message whose {@link OutgoingMetadata} nothing would honour, so that no delay is ignored.
 * It stands at both ends of a channel, since SmallRye leaves some producers undecorated.
 */
@Singleton
public class MetadataGuard implements PublisherDecorator, SubscriberDecorator {
  private final ChannelLifecycle channels;
  private final RateLimitedLog refusals = new RateLimitedLog(Logger.Level.ERROR);

  MetadataGuard(ChannelLifecycle channels) {
    this.channels = channels;
  }

  @Override
  public Multi<? extends Message<?>> decorate(
      Multi<? extends Message<?>> stream, List<String> names, boolean connector) {
    ChannelPlan plan = channels.plan();
    if (plan == null || names.stream().anyMatch(plan.metadataHonoured()::contains)) {
      return stream;
    }
    return Streams.<Message<?>>filter(stream, message -> admits(message, names.get(0)));
  }

  /** Guards the streams in the registry, which an injected stream reads with no decorator. */
  void guardRegistered(String channel, ChannelRegistry registry) {
    registry
        .getPublishers(channel)
        .replaceAll(stream -> decorate(MultiUtils.publisher(stream), List.of(channel), false));
  }

  private boolean admits(Message<?> message, String channel) {
    if (!SendOptions.areOn(message)) {
      return true;
    }
    String why =
        ("A message with Warren's OutgoingMetadata was sent to the channel '%s', which does not lead"
                + " to Warren, so its delay and other options would be ignored. Set %s=warren and"
                + " keep the channel out of %s, or send it without that metadata")
            .formatted(channel, Direction.OUTGOING.key(channel, "connector"), OwnedChannels.LIST);
    refusals.log(null, () -> why);
    message.nack(new WarrenException(why));
    return false;
  }

  @Override
  public int getPriority() {
    return PublisherDecorator.DEFAULT_PRIORITY;
  }
}
