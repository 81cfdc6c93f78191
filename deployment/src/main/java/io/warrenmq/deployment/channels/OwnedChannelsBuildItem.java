package io.warrenmq.deployment.channels;

import io.quarkus.builder.item.SimpleBuildItem;
import io.warrenmq.runtime.channel.attributes.ChannelSettings;
import io.warrenmq.runtime.channel.attributes.Direction;
import io.warrenmq.runtime.channel.plan.OwnedChannels;

/** Which channels are Warren's, as far as the build can tell. */
public final class OwnedChannelsBuildItem extends SimpleBuildItem {
  private final OwnedChannels owned;
  private final ChannelSettings settings;
  private final ChannelUses uses;

  OwnedChannelsBuildItem(OwnedChannels owned, ChannelSettings settings, ChannelUses uses) {
    this.owned = owned;
    this.settings = settings;
    this.uses = uses;
  }

  public OwnedChannels owned() {
    return owned;
  }

  ChannelSettings settings() {
    return settings;
  }

  ChannelUses uses() {
    return uses;
  }

  boolean isOwned(String channel) {
    return owned.claimed().contains(channel);
  }

  /** One side of an owned channel may still name another connector. */
  boolean isWarrens(Direction direction, String channel) {
    return isOwned(channel) && !settings.isForeign(direction, channel);
  }
}
