package io.warrenmq.runtime.config;

import io.quarkus.runtime.annotations.ConfigDocDefault;
import io.quarkus.runtime.annotations.ConfigGroup;
import io.smallrye.config.WithConverter;
import io.smallrye.config.WithName;
import java.time.Duration;
import java.util.Optional;

/** One layer of a queue's policy. What it leaves empty comes from the layer below. */
@ConfigGroup
public interface QueueConfig {
  /** How many times a message is tried before it is dead-lettered. */
  @ConfigDocDefault("20")
  Optional<Integer> maxAttempts();

  /** The wait before the first retry. */
  @WithName("backoff.initial")
  @ConfigDocDefault("1s")
  @WithConverter(DurationSetting.class)
  Optional<Duration> backoffInitial();

  /** What each further wait is multiplied by. */
  @WithName("backoff.multiplier")
  @ConfigDocDefault("2")
  Optional<Double> backoffMultiplier();

  /** The longest wait before a retry. */
  @WithName("backoff.max")
  @ConfigDocDefault("1h")
  @WithConverter(DurationSetting.class)
  Optional<Duration> backoffMax();

  /** The fraction, from 0 to 1, by which each wait is lengthened or shortened at random. */
  @WithName("backoff.jitter")
  @ConfigDocDefault("0.2")
  Optional<Double> backoffJitter();

  /** How long a handler may hold a message before the attempt counts as failed. */
  @ConfigDocDefault("30m")
  @WithConverter(DurationSetting.class)
  Optional<Duration> visibilityTimeout();

  /** The queue that takes dead letters. */
  @WithName("dead-letter.queue")
  @ConfigDocDefault("the queue's name followed by .dead")
  Optional<String> deadLetterQueue();

  /** The exchange that routes dead letters, in place of a dead-letter queue. */
  @WithName("dead-letter.exchange")
  Optional<String> deadLetterExchange();

  /** The routing key of dead letters on the dead-letter exchange. */
  @WithName("dead-letter.routing-key")
  @ConfigDocDefault("the message's own")
  Optional<String> deadLetterRoutingKey();

  /** How long a message may wait after its due time before it is dead-lettered. */
  @WithConverter(DurationSetting.class)
  Optional<Duration> ttl();

  /** The maximum number of waiting messages. Further sends fail. */
  Optional<Long> maxLength();

  /** The maximum number of deliveries in a period, such as {@code 10/s} or {@code 600/m}. */
  Optional<String> rateLimit();
}
