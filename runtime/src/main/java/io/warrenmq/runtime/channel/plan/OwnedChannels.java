package io.warrenmq.runtime.channel.plan;

import io.warrenmq.runtime.channel.attributes.ChannelSettings;
import io.warrenmq.runtime.channel.attributes.Direction;
import io.warrenmq.runtime.config.check.ConfigErrors;
import java.util.Set;

/**
 * What the build decided. A {@code connector} that is set at run time still wins for its side.
 *
 * @param byDefault whether Warren takes the channels that name no connector
 * @param claimed Warren's channels
 * @param listed {@code quarkus.warren.in-memory-channels}
 * @param injectedAsPayloads the channels that an injected stream reads with no way to ack
 */
public record OwnedChannels(
    boolean byDefault, Set<String> claimed, Set<String> listed, Set<String> injectedAsPayloads) {
  public static final String LIST = "quarkus.warren.in-memory-channels";
  public static final String ALL = "*";

  public boolean isListed(String channel) {
    return listed.contains(channel) || listed.contains(ALL);
  }

  /** Refuses a channel that is listed as in memory and also has {@code connector=warren}. */
  public static void checkListing(
      String channel, Set<String> listed, ChannelSettings settings, ConfigErrors errors) {
    if (listed.contains(channel) && settings.optsIn(channel)) {
      errors.add(
          "Channel '%s' has connector=warren and is also in %s; remove one"
              .formatted(channel, LIST));
    }
  }

  /** An injected stream of payloads acks each before the application has seen it. */
  public static void refuseInjectedPayloads(String owner, String channel, ConfigErrors errors) {
    errors.add(
        ("%s reads the durable channel '%s' as a stream of payloads, which are acked before the"
                + " work is done. Inject a Multi<Message<T>> and ack each message, use an @Incoming"
                + " method, or give it a temporary queue with @Broadcast on the producer or %s=true")
            .formatted(owner, channel, Direction.INCOMING.key(channel, "temporary")));
  }
}
