package io.warrenmq.runtime.channel.consume;

import io.smallrye.mutiny.Uni;
import io.warrenmq.IncomingMetadata;
import io.warrenmq.Limits;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.model.Envelope;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/** Shows a delivery to the application. It computes nothing until it is asked. */
public final class DeliveryMetadata implements IncomingMetadata {
  private final Delivery delivery;
  private final Envelope envelope;

  DeliveryMetadata(Delivery delivery, Envelope envelope) {
    this.delivery = delivery;
    this.envelope = envelope;
  }

  @Override
  public String getId() {
    return delivery.id().toString();
  }

  @Override
  public String getQueue() {
    return delivery.queue();
  }

  @Override
  public int getAttempt() {
    return delivery.attempt();
  }

  @Override
  public Instant getSentAt() {
    return delivery.id().sentAt();
  }

  @Override
  public Instant getDueAt() {
    return delivery.dueAt();
  }

  @Override
  public String getRoutingKey() {
    return envelope.routingKey();
  }

  @Override
  public Map<String, Object> getHeaders() {
    return envelope.metadata().getHeaders();
  }

  @Override
  public Optional<String> getKey() {
    return envelope.metadata().getKey();
  }

  @Override
  public Optional<String> getGroup() {
    return envelope.metadata().getGroup();
  }

  @Override
  public Optional<String> getContentType() {
    return Optional.ofNullable(envelope.contentType());
  }

  @Override
  public Optional<String> getCorrelationId() {
    return envelope.metadata().getCorrelationId();
  }

  @Override
  public Optional<String> getLastFailure() {
    return delivery.lastFailure();
  }

  @Override
  public Uni<Void> extendLease(Duration duration) {
    return Uni.createFrom()
        .voidItem()
        .invoke(
            () -> {
              if (!delivery.extendLease(Limits.checkDelay(duration))) {
                throw new WarrenException("The lease of message " + getId() + " has ended");
              }
            });
  }
}
