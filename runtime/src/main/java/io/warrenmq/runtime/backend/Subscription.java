package io.warrenmq.runtime.backend;

/** One consumer of a queue. */
public interface Subscription {
  /** Grants credit for this many more deliveries. {@link Long#MAX_VALUE} is without bound. */
  void request(long count);

  /** Releases its deliveries, claimed or not, without spending an attempt. */
  void close();
}
