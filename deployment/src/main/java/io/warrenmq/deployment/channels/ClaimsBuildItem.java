package io.warrenmq.deployment.channels;

import io.quarkus.builder.item.SimpleBuildItem;
import io.warrenmq.runtime.wiring.ChannelSettings;
import io.warrenmq.runtime.wiring.Claims;
import io.warrenmq.runtime.wiring.Side;

/** Which channels are Warren's, as far as the build can tell. */
public final class ClaimsBuildItem extends SimpleBuildItem {
  private final Claims claims;
  private final ChannelSettings settings;
  private final ChannelUses uses;

  ClaimsBuildItem(Claims claims, ChannelSettings settings, ChannelUses uses) {
    this.claims = claims;
    this.settings = settings;
    this.uses = uses;
  }

  public Claims claims() {
    return claims;
  }

  ChannelSettings settings() {
    return settings;
  }

  ChannelUses uses() {
    return uses;
  }

  boolean isWarrens(Side side, String channel) {
    return claims.claimed().contains(channel) && !settings.isForeign(side, channel);
  }
}
