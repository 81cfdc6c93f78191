package io.warrenmq.runtime.backend;

/** One consumer of a queue. */
public interface Subscription {
  /** Grants credit for this many more deliveries. {@link Long#MAX_VALUE} is without bound. */
  void request(long count);

  /** Gives back all that it holds, claimed or not, and spends no attempt. */
  void close();
}
