package io.warrenmq.runtime.broker;

import java.util.LinkedHashSet;
import java.util.Set;

/** The feeds of all queues: which have work, and whether they have been stopped. */
final class Feeds {

  private final Set<Feed> local = new LinkedHashSet<>();
  private final Set<Feed> staging = new LinkedHashSet<>();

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
