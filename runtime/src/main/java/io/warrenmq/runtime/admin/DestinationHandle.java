package io.warrenmq.runtime.admin;

import static java.util.Objects.requireNonNull;

import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import io.warrenmq.InvalidValueException;
import io.warrenmq.KeyOutcome;
import io.warrenmq.Limits;
import io.warrenmq.MessageState;
import io.warrenmq.MessageView;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.QueueStats;
import io.warrenmq.UnknownQueueException;
import io.warrenmq.runtime.backend.Administration;
import io.warrenmq.runtime.backend.Backend;
import io.warrenmq.runtime.backend.ability.Abilities;
import io.warrenmq.runtime.backend.ability.Browsing;
import io.warrenmq.runtime.backend.ability.KeyOperations;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.config.Spelling;
import io.warrenmq.runtime.support.Text;
import io.warrenmq.runtime.transaction.JoinedTransaction;
import io.warrenmq.runtime.transaction.TransactionLocator;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;

/** What a queue and an exchange have in common. */
abstract class DestinationHandle {
  record Services(
      Backend backend,
      ApiSends sends,
      TransactionLocator transactions,
      ResultDispatcher replies,
      Supplier<Set<String>> channelQueues) {}

  private final Destination destination;
  private final Services services;

  DestinationHandle(Destination destination, Services services) {
    this.destination = destination;
    this.services = services;
  }

  public Uni<QueueStats> stats() {
    return ask(administration -> administration.stats(destination));
  }

  public Uni<String> send(Object payload) {
    return send(payload, Envelope.NO_METADATA);
  }

  public Uni<String> send(Object payload, OutgoingMetadata metadata) {
    requireNonNull(metadata, "metadata");
    return following(
        () ->
            services
                .sends()
                .send(
                    destination,
                    payload,
                    metadata,
                    services.transactions(),
                    services.replies()::afterWaitingReplies));
  }

  public Uni<KeyOutcome> cancel(String key) {
    return following(() -> keys("cancel", key).cancel(destination, key));
  }

  public Uni<KeyOutcome> reschedule(String key, Instant dueAt) {
    requireNonNull(dueAt, "dueAt");
    return following(() -> keys("reschedule", key).reschedule(destination, key, dueAt));
  }

  private KeyOperations keys(String call, String key) {
    Limits.checkName("key", key);
    KeyOperations direct = abilities().keys(call);
    JoinedTransaction transaction = services.transactions().current();
    return transaction == null ? direct : transaction.keys();
  }

  final Abilities abilities() {
    return services.backend().abilities();
  }

  private <T> Uni<T> following(Supplier<CompletableFuture<T>> call) {
    return suggesting(services.replies().following(services.transactions(), call));
  }

  public Multi<MessageView> browse(MessageState state) {
    requireNonNull(state, "state");
    return Multi.createFrom()
        .deferred(
            () -> {
              Browsing.Pages pages = abilities().browsing().browse(destination, state);
              return suggesting(services.replies().of(pages::next)).repeat().until(List::isEmpty);
            })
        .onItem()
        .transformToIterable(page -> page);
  }

  public Uni<Long> redrive(long max) {
    return ask(
        administration -> {
          if (max < 0) {
            throw new InvalidValueException(
                "The most messages to redrive is " + max + "; it must be 0 or more");
          }
          return administration.redrive(destination, max);
        });
  }

  public Uni<Long> redrive(String id) {
    requireNonNull(id, "id");
    return ask(administration -> administration.redrive(destination, id));
  }

  public Uni<Long> purge(MessageState state) {
    requireNonNull(state, "state");
    return ask(administration -> administration.purge(destination, state));
  }

  public Uni<Void> pause() {
    return ask(() -> abilities().pausing(true).setPaused(destination, true));
  }

  public Uni<Void> resume() {
    return ask(() -> abilities().pausing(false).setPaused(destination, false));
  }

  final String name() {
    return destination.name();
  }

  final <T> Uni<T> ask(Function<Administration, CompletableFuture<T>> call) {
    return ask(() -> call.apply(services.backend().administration()));
  }

  final <T> Uni<T> ask(Supplier<CompletableFuture<T>> call) {
    return suggesting(services.replies().of(call));
  }

  private <T> Uni<T> suggesting(Uni<T> reply) {
    return reply.onFailure(UnknownQueueException.class).transform(this::withNearName);
  }

  private Throwable withNearName(Throwable unknown) {
    return Spelling.meant(name(), services.channelQueues().get())
        .filter(meant -> !meant.equals(name()))
        .<Throwable>map(
            meant ->
                new UnknownQueueException(
                    unknown.getMessage() + "; did you mean " + Text.quote(meant) + "?"))
        .orElse(unknown);
  }

  @Override
  public String toString() {
    return destination.toString();
  }
}
