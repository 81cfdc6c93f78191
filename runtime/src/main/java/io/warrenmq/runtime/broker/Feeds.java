package io.warrenmq.runtime.broker;

import java.util.LinkedHashSet;
import java.util.Set;

/** What the feeds of all queues share: a limit on memory, and the stop. */
final class Feeds {
  /** For all offers. A queue gets one for each of its consumers even past it. */
  private long maxBytes = Math.min(512 << 20, Runtime.getRuntime().maxMemory() / 8);

  private final Set<Feed> local = new LinkedHashSet<>();
  private final Set<Feed> staging = new LinkedHashSet<>();
  private final Set<Queue> starved = new LinkedHashSet<>();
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

  /** For a test, which cannot fill an eighth of its heap. */
  void limitTo(long mostBytes) {
    maxBytes = mostBytes;
  }

  /** So that one slow queue leaves memory to the others. */
  long maxBytesOfOne() {
    return maxBytes / 4;
  }

  /** A poll is no consumer that could be made to wait, so it is refused, and at higher limits. */
  boolean allowsPoll(long bytesOfItsQueue) {
    return bytesOfItsQueue < maxBytes / 2 && bytes < maxBytes * 2;
  }

  void countBytes(long change) {
    bytes += change;
    // Well below the limit, or every ack would wake them all.
    if (!starved.isEmpty() && bytes < maxBytes - maxBytes / 8) {
      starved.forEach(Queue::wake);
      starved.clear();
    }
  }

  /** Only half of the memory is for offers that no consumer has room for yet. */
  boolean mayReadAhead() {
    return bytes < maxBytes / 2;
  }

  /** If not, the queue is woken once there is. */
  boolean hasMemoryFor(Queue queue) {
    if (bytes >= maxBytes) {
      starved.add(queue);
    }
    return bytes < maxBytes;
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
