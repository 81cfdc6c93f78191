package io.warrenmq.runtime.rabbitmq;

import io.warrenmq.KeyOutcome;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Confirm;
import io.warrenmq.runtime.backend.Destination;
import io.warrenmq.runtime.backend.Envelope;
import io.warrenmq.runtime.backend.MessageId;
import io.warrenmq.runtime.backend.Transaction;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** The sends of one transaction. They wait in the {@link Parking} for its outcome. */
final class RabbitTransaction implements Transaction {
  private record Send(Parcel parcel, Route route) {}

  private final Parcels parcels;
  private final Parking parking;
  private final Router router;
  private final Duration timeout;
  private final Map<MessageId, Send> sends = new LinkedHashMap<>();
  private boolean ended;

  RabbitTransaction(Parcels parcels, Parking parking, Router router, Duration timeout) {
    this.parcels = parcels;
    this.parking = parking;
    this.router = router;
    this.timeout = timeout;
  }

  @Override
  public void send(Destination destination, Envelope envelope, Confirm confirm) {
    Send send;
    try {
      Catalog.checkName(destination);
      send = new Send(parcels.of(envelope), router.routeTo(destination));
      add(send);
    } catch (WarrenException e) {
      confirm.refused(e);
      return;
    }
    MessageId id = send.parcel().id();
    parking.park(
        send.parcel(),
        send.route(),
        new Confirm() {
          @Override
          public void stored(MessageId stored) {
            confirm.stored(stored);
          }

          @Override
          public void refused(WarrenException reason) {
            remove(id);
            parking.drop(id);
            confirm.refused(reason);
          }
        });
  }

  private synchronized void add(Send send) {
    if (ended) {
      throw new WarrenException("The transaction has ended");
    }
    sends.put(send.parcel().id(), send);
  }

  private synchronized void remove(MessageId id) {
    sends.remove(id);
  }

  private synchronized List<Send> end() {
    ended = true;
    List<Send> open = List.copyOf(sends.values());
    sends.clear();
    return open;
  }

  @Override
  public CompletableFuture<KeyOutcome> cancel(Destination destination, String key) {
    return RabbitAdministration.noKeys("cancel");
  }

  @Override
  public CompletableFuture<KeyOutcome> reschedule(
      Destination destination, String key, Instant dueAt) {
    return RabbitAdministration.noKeys("reschedule");
  }

  /** The sends are stored already, so a RabbitMQ that is away delays them and fails nothing. */
  @Override
  public CompletableFuture<Void> commit() {
    return CompletableFuture.allOf(
            end().stream().map(this::release).toArray(CompletableFuture[]::new))
        .completeOnTimeout(null, timeout.toMillis(), TimeUnit.MILLISECONDS);
  }

  private CompletableFuture<Void> release(Send send) {
    return router
        .forward(send.parcel(), send.route())
        .thenRun(() -> parking.drop(send.parcel().id()));
  }

  @Override
  public CompletableFuture<Void> rollback() {
    end().forEach(send -> parking.drop(send.parcel().id()));
    return CompletableFuture.completedFuture(null);
  }
}
