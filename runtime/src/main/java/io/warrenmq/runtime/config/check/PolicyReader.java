package io.warrenmq.runtime.config.check;

import io.warrenmq.InvalidValueException;
import io.warrenmq.Limits;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.policy.QueuePolicy;
import io.warrenmq.runtime.backend.policy.QueuePolicy.RateLimit;
import io.warrenmq.runtime.backend.policy.RetryPolicy;
import io.warrenmq.runtime.config.QueueConfig;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Makes one queue's policy from its layers of settings, and notes each value that is wrong. */
final class PolicyReader {
  private static final Duration MILLISECOND = Duration.ofMillis(1);
  private static final Pattern RATE =
      Pattern.compile(
          "(\\d{1,9})\\s*/\\s*([1-9]\\d{0,2})?\\s*(s|secs?|seconds?|m|mins?|minutes?|h|hours?|d|days?)");

  /** One source of settings. {@code keys} gives a setting's full key, for error messages. */
  record Layer(QueueConfig config, Function<String, String> keys) {}

  /** A value and its key. The rank is 0 for a queue's own setting, and 1 for a default. */
  private record Found<T>(T value, String key, int rank) {}

  private final List<Layer> own;
  private final Layer defaults;
  private final boolean holdsDeadLetters;
  private final ConfigErrors errors;

  PolicyReader(List<Layer> own, Layer defaults, boolean holdsDeadLetters, ConfigErrors errors) {
    this.own = own;
    this.defaults = defaults;
    this.holdsDeadLetters = holdsDeadLetters;
    this.errors = errors;
  }

  QueuePolicy read() {
    Destination deadLetters = deadLetters();
    return new QueuePolicy(
        retry(),
        find("visibility-timeout", QueueConfig::visibilityTimeout)
            .map(found -> span(found, MILLISECOND))
            .orElse(QueuePolicy.DEFAULT.lease()),
        deadLetters,
        routingKey(deadLetters),
        findRestriction("ttl", QueueConfig::ttl)
            .map(found -> span(found, MILLISECOND))
            .orElse(null),
        findRestriction("max-length", QueueConfig::maxLength)
            .map(found -> require(found, length -> length >= 1, "1 or more"))
            .orElse(QueuePolicy.UNLIMITED),
        find("rate-limit", QueueConfig::rateLimit).flatMap(this::rateLimit).orElse(null));
  }

  private RetryPolicy retry() {
    RetryPolicy standard = RetryPolicy.DEFAULT;
    Optional<Found<Duration>> initial = find("backoff.initial", QueueConfig::backoffInitial);
    Optional<Found<Duration>> max = find("backoff.max", QueueConfig::backoffMax);
    Duration cap = max.map(found -> span(found, Duration.ZERO)).orElse(standard.max());
    // An initial wait over the maximum is an error, unless a queue's own maximum caps a default.
    initial
        .filter(found -> max.isEmpty() || found.rank() <= max.get().rank())
        .ifPresent(
            found ->
                require(
                    found,
                    wait -> wait.compareTo(cap) <= 0,
                    "at most %s, which is %s"
                        .formatted(max.map(Found::key).orElse("backoff.max"), cap)));
    return new RetryPolicy(
        find("max-attempts", QueueConfig::maxAttempts)
            .map(found -> require(found, attempts -> attempts >= 1, "1 or more"))
            .orElse(standard.maxAttempts()),
        initial.map(found -> span(found, Duration.ZERO)).orElse(standard.initial()),
        find("backoff.multiplier", QueueConfig::backoffMultiplier)
            .map(found -> require(found, x -> x >= 1 && Double.isFinite(x), "1 or more"))
            .orElse(standard.multiplier()),
        cap,
        find("backoff.jitter", QueueConfig::backoffJitter)
            .map(found -> require(found, x -> x >= 0 && x <= 1, "from 0 to 1"))
            .orElse(standard.jitter()));
  }

  private @Nullable Destination deadLetters() {
    var queue = findRestriction("dead-letter.queue", QueueConfig::deadLetterQueue);
    var exchange = findRestriction("dead-letter.exchange", QueueConfig::deadLetterExchange);
    if (queue.isPresent() && (exchange.isEmpty() || queue.get().rank() <= exchange.get().rank())) {
      if (exchange.isPresent() && queue.get().rank() == exchange.get().rank()) {
        errors.add(
            queue.get().key(),
            "and " + exchange.get().key() + " are both set; only one is allowed");
      }
      return Destination.queue(text(queue.get(), name -> Limits.checkName("queue name", name)));
    }
    return exchange
        .map(found -> text(found, name -> Limits.checkName("exchange name", name)))
        .map(Destination::exchange)
        .orElse(null);
  }

  private @Nullable String routingKey(@Nullable Destination deadLetters) {
    var key = findRestriction("dead-letter.routing-key", QueueConfig::deadLetterRoutingKey);
    if (deadLetters != null && !deadLetters.isQueue()) {
      return key.map(found -> text(found, it -> Limits.checkText("routing key", it))).orElse(null);
    }
    // The default routing key is not an error for a queue that sets its own dead-letter queue.
    key.filter(found -> found.rank() == 0 || own.isEmpty())
        .ifPresent(found -> errors.add(found.key(), "is set, but no dead-letter.exchange is"));
    return null;
  }

  private Optional<RateLimit> rateLimit(Found<String> found) {
    Matcher rate = RATE.matcher(found.value().strip().toLowerCase(Locale.ROOT));
    if (!rate.matches() || Long.parseLong(rate.group(1)) == 0) {
      errors.refuse(
          found.key(),
          found.value(),
          "1 or more deliveries in a period of s, m, h or d, such as 10/s, 600/m or 5/10s");
      return Optional.empty();
    }
    ChronoUnit unit =
        switch (rate.group(3).charAt(0)) {
          case 's' -> ChronoUnit.SECONDS;
          case 'm' -> ChronoUnit.MINUTES;
          case 'h' -> ChronoUnit.HOURS;
          default -> ChronoUnit.DAYS;
        };
    long units = rate.group(2) == null ? 1 : Long.parseLong(rate.group(2));
    return Optional.of(new RateLimit(Long.parseLong(rate.group(1)), Duration.of(units, unit)));
  }

  private <T> Optional<Found<T>> find(String setting, Function<QueueConfig, Optional<T>> getter) {
    return in(own, 0, setting, getter).or(() -> in(List.of(defaults), 1, setting, getter));
  }

  /** A dead-letter queue skips these defaults, which would expire, cap or forward its messages. */
  private <T> Optional<Found<T>> findRestriction(
      String setting, Function<QueueConfig, Optional<T>> getter) {
    return holdsDeadLetters ? in(own, 0, setting, getter) : find(setting, getter);
  }

  private static <T> Optional<Found<T>> in(
      List<Layer> layers, int rank, String setting, Function<QueueConfig, Optional<T>> getter) {
    return layers.stream()
        .flatMap(
            layer ->
                getter.apply(layer.config()).stream()
                    .map(value -> new Found<>(value, layer.keys().apply(setting), rank)))
        .findFirst();
  }

  private Duration span(Found<Duration> found, Duration least) {
    return require(
        found,
        span -> span.compareTo(least) >= 0 && span.compareTo(Limits.MAX_DELAY) <= 0,
        "from " + least.toMillis() + "ms to 10 years");
  }

  private <T> T require(Found<T> found, Predicate<T> valid, String allowed) {
    if (!valid.test(found.value())) {
      errors.refuse(found.key(), found.value(), allowed);
    }
    return found.value();
  }

  private String text(Found<String> found, Consumer<String> check) {
    String text = found.value().strip();
    try {
      check.accept(text);
    } catch (InvalidValueException e) {
      errors.add(found.key(), "is not allowed: " + e.getMessage());
    }
    return text;
  }
}
