package io.warrenmq.runtime.broker;

import java.util.LinkedHashSet;
import java.util.Set;

/** What the feeds of all queues share: a limit on memory, and the stop. */
final class Feeds {
  /** For the bodies of all offers. A consumer gets one message even past it. */
  static final long MAX_BYTES = Math.min(512 << 20, Runtime.getRuntime().maxMemory() / 8);

  private final Set<Feed> consumed = new LinkedHashSet<>();
  private final Set<Feed> staging = new LinkedHashSet<>();
  private long bytes;
  private int offers;
  private boolean stopped;

  void setConsumed(Feed feed, boolean isConsumed) {
    if (isConsumed) {
      consumed.add(feed);
    } else {
      consumed.remove(feed);
    }
  }

  Set<Feed> consumed() {
    return consumed;
  }

  void count(Offer offer, int change) {
    offers += change;
    bytes += (long) change * offer.bytes;
  }

  int offers() {
    return offers;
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

  void stopDeliveries() {
    stopped = true;
    consumed.forEach(Feed::withdrawAll);
  }
}
