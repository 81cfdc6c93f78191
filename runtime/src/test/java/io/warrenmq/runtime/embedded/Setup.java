package io.warrenmq.runtime.embedded;

import io.warrenmq.runtime.backend.policy.QueuePolicy;
import io.warrenmq.runtime.backend.policy.RetryPolicy;
import java.time.Duration;
import java.util.function.Function;

/** Settings and policies for tests. */
final class Setup {
  static final long NO_LIMIT = Long.MAX_VALUE / 4;
  static final BrokerSettings PLAIN = settings(queue -> QueuePolicy.DEFAULT);
  static final BrokerSettings SALVAGE =
      new BrokerSettings(
          PLAIN.policies(), PLAIN.maxMessageBytes(), NO_LIMIT, NO_LIMIT, 0, true, queue -> false);

  private Setup() {}

  static BrokerSettings settings(Function<String, QueuePolicy> policies) {
    return new BrokerSettings(policies, 16 << 20, NO_LIMIT, NO_LIMIT, 0, false, queue -> false);
  }

  static QueuePolicy attempts(int most) {
    RetryPolicy retry = new RetryPolicy(most, Duration.ofSeconds(1), 1, Duration.ofSeconds(1), 0);
    return new QueuePolicy(
        retry, Duration.ofMinutes(30), null, null, null, QueuePolicy.UNLIMITED, null);
  }

  static BrokerSettings limits(
      int messageBytes, long unconfirmedBytes, long indexBytes, long freeDiskBytes) {
    return new BrokerSettings(
        PLAIN.policies(),
        messageBytes,
        unconfirmedBytes,
        indexBytes,
        freeDiskBytes,
        false,
        queue -> false);
  }
}
