package io.warrenmq;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How one message is to be sent. Immutable, so one instance may serve many sends. */
public final class OutgoingMetadata {
  private final @Nullable Duration delay;
  private final @Nullable Instant deliveryTime;
  private final @Nullable Duration ttl;
  private final @Nullable String routingKey;
  private final Map<String, Object> headers;
  private final @Nullable String contentType;
  private final @Nullable String correlationId;
  private final @Nullable Integer priority;
  private final @Nullable String key;
  private final OnDuplicate onDuplicate;
  private final @Nullable String group;

  private OutgoingMetadata(Builder builder) {
    delay = builder.delay;
    deliveryTime = builder.deliveryTime;
    ttl = builder.ttl;
    routingKey = builder.routingKey;
    headers =
        builder.headers.isEmpty()
            ? Map.of()
            : Collections.unmodifiableMap(new LinkedHashMap<>(builder.headers));
    contentType = builder.contentType;
    correlationId = builder.correlationId;
    priority = builder.priority;
    key = builder.key;
    onDuplicate = builder.onDuplicate;
    group = builder.group;
  }

  public static OutgoingMetadata ofDelay(Duration delay) {
    return builder().withDelay(delay).build();
  }

  public static Builder builder() {
    return new Builder();
  }

  /** A builder that starts with these values. A new delay or delivery time replaces either. */
  public Builder toBuilder() {
    return builder().withAll(this);
  }

  public Optional<Duration> getDelay() {
    return Optional.ofNullable(delay);
  }

  public Optional<Instant> getDeliveryTime() {
    return Optional.ofNullable(deliveryTime);
  }

  public Optional<Duration> getTtl() {
    return Optional.ofNullable(ttl);
  }

  public Optional<String> getRoutingKey() {
    return Optional.ofNullable(routingKey);
  }

  public Map<String, Object> getHeaders() {
    return headers;
  }

  public Optional<String> getContentType() {
    return Optional.ofNullable(contentType);
  }

  public Optional<String> getCorrelationId() {
    return Optional.ofNullable(correlationId);
  }

  public int getPriority() {
    return priority == null ? 0 : priority;
  }

  public Optional<String> getKey() {
    return Optional.ofNullable(key);
  }

  public OnDuplicate getOnDuplicate() {
    return onDuplicate;
  }

  public Optional<String> getGroup() {
    return Optional.ofNullable(group);
  }

  /** Refuses a value that is not allowed with {@link InvalidValueException}. */
  public static final class Builder {
    private @Nullable Duration delay;
    private @Nullable Instant deliveryTime;
    private @Nullable Duration ttl;
    private @Nullable String routingKey;
    private final Map<String, Object> headers = new LinkedHashMap<>();
    private @Nullable String contentType;
    private @Nullable String correlationId;
    private @Nullable Integer priority;
    private boolean dueTimeIsCopied;
    private @Nullable String key;
    private OnDuplicate onDuplicate = OnDuplicate.FAIL;
    private @Nullable String group;

    private Builder() {}

    /** Takes each value that the other has set, and keeps the rest. Headers are merged by name. */
    public Builder withAll(OutgoingMetadata other) {
      if (other.delay != null || other.deliveryTime != null) {
        delay = other.delay;
        deliveryTime = other.deliveryTime;
        dueTimeIsCopied = true;
      }
      if (other.key != null) {
        key = other.key;
        onDuplicate = other.onDuplicate;
      }
      headers.putAll(other.headers);
      ttl = either(other.ttl, ttl);
      routingKey = either(other.routingKey, routingKey);
      contentType = either(other.contentType, contentType);
      correlationId = either(other.correlationId, correlationId);
      priority = either(other.priority, priority);
      group = either(other.group, group);
      return this;
    }

    private static <T> @Nullable T either(@Nullable T preferred, @Nullable T otherwise) {
      return preferred != null ? preferred : otherwise;
    }

    private void dropCopiedDueTime() {
      if (dueTimeIsCopied) {
        delay = null;
        deliveryTime = null;
        dueTimeIsCopied = false;
      }
    }

    /** A negative delay means now. One over 10 years fails the send. */
    public Builder withDelay(Duration delay) {
      dropCopiedDueTime();
      this.delay = requireNonNull(delay, "delay");
      return this;
    }

    /** A past instant means now. One over 10 years away fails the send. */
    public Builder withDeliveryTime(Instant deliveryTime) {
      dropCopiedDueTime();
      this.deliveryTime = requireNonNull(deliveryTime, "deliveryTime");
      return this;
    }

    /** Dead-letters the message if it still waits this long after its due time. */
    public Builder withTtl(Duration ttl) {
      if (ttl.isNegative() || ttl.isZero() || ttl.compareTo(Limits.MAX_DELAY) > 0) {
        throw new InvalidValueException(
            "The TTL is " + ttl + "; it must be above zero and at most 10 years");
      }
      this.ttl = ttl;
      return this;
    }

    public Builder withRoutingKey(String routingKey) {
      this.routingKey = Limits.checkText("routing key", routingKey);
      return this;
    }

    /**
     * The value is a String, Boolean, Byte, Short, Integer, Long, Float, Double, BigDecimal,
     * Instant, UUID or byte[], or a List or a Map by String of these.
     */
    public Builder withHeader(String name, Object value) {
      headers.put(Limits.checkName("header name", name), HeaderValues.copy(name, value));
      return this;
    }

    public Builder withContentType(String contentType) {
      this.contentType = Limits.checkName("content type", contentType);
      return this;
    }

    public Builder withCorrelationId(String correlationId) {
      this.correlationId = Limits.checkText("correlation id", correlationId);
      return this;
    }

    /** From 0, the default, to 9. Higher goes first. */
    public Builder withPriority(int priority) {
      if (priority < 0 || priority > Limits.MAX_PRIORITY) {
        throw new InvalidValueException(
            "The priority is " + priority + "; it must be from 0 to " + Limits.MAX_PRIORITY);
      }
      this.priority = priority;
      return this;
    }

    /** Names the message for cancel and reschedule. A duplicate fails the send. */
    public Builder withKey(String key) {
      return withKey(key, OnDuplicate.FAIL);
    }

    public Builder withKey(String key, OnDuplicate onDuplicate) {
      this.key = Limits.checkName("key", key);
      this.onDuplicate = requireNonNull(onDuplicate, "onDuplicate");
      return this;
    }

    /** The due messages of one group are handled one at a time and in order. */
    public Builder withGroup(String group) {
      this.group = Limits.checkName("group", group);
      return this;
    }

    public OutgoingMetadata build() {
      if (delay != null && deliveryTime != null) {
        throw new InvalidValueException(
            "Both a delay (%s) and a delivery time (%s) are set; only one is allowed"
                .formatted(delay, deliveryTime));
      }
      return new OutgoingMetadata(this);
    }
  }
}
