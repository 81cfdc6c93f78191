package io.warrenmq.runtime.broker;

import java.util.LinkedHashSet;
import java.util.Set;

/** What the feeds of all queues share: a limit on memory, and the stop. */
final class Feeds {
  /** For the bodies of all offers. A consumer gets one message even past it. */
  static final long MAX_BYTES = Math.min(512 << 20, Runtime.getRuntime().maxMemory() / 8);

  private final Set<Feed> local = new LinkedHashSet<>();
  private final Set<Feed> staging = new LinkedHashSet<>();
  private long bytes;

  private boolean stopped;

  void setHasLocals(Feed feed, boolean hasLocals) {
    if (hasLocals) {
      local.add(feed);
    } else {
      local.remove(feed);
    }
  }

  /** Those with consumers in this process. */
  Set<Feed> local() {
    return local;
  }

  void countBytes(long change) {
    bytes += change;
  }

  boolean isAtLimit() {
    return bytes >= MAX_BYTES;
  }

  void staged(Feed feed) {
    staging.add(feed);
  }

  void publish() {
    if (!staging.isEmpty()) {
      staging.removeIf(Feed::publish);
    }
  }

  boolean isStopped() {
    return stopped;
  }

  void stop() {
    stopped = true;
  }
}
