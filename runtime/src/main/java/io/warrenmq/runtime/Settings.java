package io.warrenmq.runtime;

import io.quarkus.runtime.configuration.MemorySize;
import io.smallrye.config.SmallRyeConfig;
import io.warrenmq.Limits;
import io.warrenmq.runtime.config.WarrenConfig;
import io.warrenmq.runtime.config.check.ConfigErrors;
import io.warrenmq.runtime.config.check.QueuePolicies;
import io.warrenmq.runtime.config.check.UnknownKeys;
import io.warrenmq.runtime.embedded.BrokerSettings;
import java.math.BigInteger;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Turns the user's settings into the broker's. */
final class Settings {
  private static final long KILOBYTE = 1 << 10;
  private static final long MAX_MESSAGE_BYTES = 1 << 30;
  private static final String MESSAGE_SIZE = "quarkus.warren.max-message-size";
  private static final String UNCONFIRMED = "quarkus.warren.max-unconfirmed-bytes";

  private Settings() {}

  /** Stops start-up on any setting that is unknown, out of range or at odds with another. */
  static void check(SmallRyeConfig all, WarrenConfig config, List<String> knownKeys) {
    ConfigErrors errors = new ConfigErrors();
    new UnknownKeys(knownKeys).check(all, errors);
    new QueuePolicies(config).check(errors);
    checkLimits(config, errors);
    Duration grace = config.shutdownTimeout();
    if (grace.isNegative() || grace.compareTo(Limits.MAX_DELAY) > 0) {
      errors.refuse("quarkus.warren.shutdown-timeout", grace, "from 0ms to 10 years");
    }
    errors.throwIfAny();
  }

  /** For settings that passed {@link #check}. */
  static BrokerSettings forBroker(WarrenConfig config) {
    BrokerSettings standard = BrokerSettings.defaults();
    QueuePolicies policies = new QueuePolicies(config);
    return new BrokerSettings(
        policies::of,
        (int) bytes(config.maxMessageSize(), standard.maxMessageBytes()),
        bytes(config.maxUnconfirmedBytes(), standard.maxUnconfirmedBytes()),
        bytes(config.maxIndexMemory(), standard.maxIndexBytes()),
        bytes(config.minFreeDisk(), standard.minFreeDiskBytes()),
        config.salvage(),
        policies::names);
  }

  private static long bytes(Optional<MemorySize> size, long standard) {
    return size.map(MemorySize::asLongValue).orElse(standard);
  }

  private static void checkLimits(WarrenConfig config, ConfigErrors errors) {
    long heap = Runtime.getRuntime().maxMemory();
    Range upToTheHeap =
        new Range(KILOBYTE, heap, "from 1K to the size of the heap, %dM".formatted(heap >> 20));
    new Range(KILOBYTE, MAX_MESSAGE_BYTES, "from 1K to 1G")
        .check(MESSAGE_SIZE, config.maxMessageSize(), errors);
    upToTheHeap.check(UNCONFIRMED, config.maxUnconfirmedBytes(), errors);
    upToTheHeap.check("quarkus.warren.max-index-memory", config.maxIndexMemory(), errors);
    new Range(0, 1L << 60, "from 0 to 1E")
        .check("quarkus.warren.min-free-disk", config.minFreeDisk(), errors);
    if (config.maxMessageSize().isPresent() && config.maxUnconfirmedBytes().isPresent()) {
      BigInteger message = config.maxMessageSize().get().asBigInteger();
      BigInteger unconfirmed = config.maxUnconfirmedBytes().get().asBigInteger();
      if (message.compareTo(unconfirmed) > 0) {
        errors.refuse(
            MESSAGE_SIZE,
            message + " bytes",
            "at most %s, which is %d bytes".formatted(UNCONFIRMED, unconfirmed));
      }
    }
  }

  private record Range(long least, long most, String allowed) {
    void check(String key, Optional<MemorySize> size, ConfigErrors errors) {
      size.map(MemorySize::asBigInteger)
          .filter(
              bytes ->
                  bytes.compareTo(BigInteger.valueOf(least)) < 0
                      || bytes.compareTo(BigInteger.valueOf(most)) > 0)
          .ifPresent(bytes -> errors.refuse(key, bytes + " bytes", allowed));
    }
  }
}
