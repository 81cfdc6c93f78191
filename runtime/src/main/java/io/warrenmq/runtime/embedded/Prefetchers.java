package io.warrenmq.runtime.embedded;

import java.util.LinkedHashSet;
import java.util.Set;

/** The feeds of all queues: which have work, and whether they have been stopped. */
final class Prefetchers {

  private final Set<Prefetcher> local = new LinkedHashSet<>();
  private final Set<Prefetcher> staging = new LinkedHashSet<>();

  private boolean stopped;

  void setHasLocals(Prefetcher deliveries, boolean hasLocals) {
    if (hasLocals) {
      local.add(deliveries);
    } else {
      local.remove(deliveries);
    }
  }

  /** Those with consumers in this process. */
  Set<Prefetcher> local() {
    return local;
  }

  void staged(Prefetcher deliveries) {
    staging.add(deliveries);
  }

  void publish() {
    if (!staging.isEmpty()) {
      staging.removeIf(Prefetcher::publish);
    }
  }

  boolean isStopped() {
    return stopped;
  }

  void stop() {
    stopped = true;
  }
}
