package io.warrenmq.deployment.channels;

import io.quarkus.builder.item.SimpleBuildItem;
import io.warrenmq.runtime.channel.attributes.ChannelSettings;
import io.warrenmq.runtime.channel.attributes.Direction;
import io.warrenmq.runtime.channel.plan.OwnedChannels;

/** Which channels are Warren's, as far as the build can tell. */
public final class ClaimsBuildItem extends SimpleBuildItem {
  private final OwnedChannels claims;
  private final ChannelSettings settings;
  private final ChannelUses uses;

  ClaimsBuildItem(OwnedChannels claims, ChannelSettings settings, ChannelUses uses) {
    this.claims = claims;
    this.settings = settings;
    this.uses = uses;
  }

  public OwnedChannels claims() {
    return claims;
  }

  ChannelSettings settings() {
    return settings;
  }

  ChannelUses uses() {
    return uses;
  }

  boolean isWarrens(Direction side, String channel) {
    return claims.claimed().contains(channel) && !settings.isForeign(side, channel);
  }
}
