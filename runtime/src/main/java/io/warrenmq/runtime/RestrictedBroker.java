package io.warrenmq.runtime;

import io.warrenmq.Feature;
import io.warrenmq.KeyOutcome;
import io.warrenmq.MessageState;
import io.warrenmq.QueueStats;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Administration;
import io.warrenmq.runtime.backend.Backend;
import io.warrenmq.runtime.backend.Binding;
import io.warrenmq.runtime.backend.Confirm;
import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.Destination;
import io.warrenmq.runtime.backend.Envelope;
import io.warrenmq.runtime.backend.Monitor;
import io.warrenmq.runtime.backend.Sender;
import io.warrenmq.runtime.backend.Subscription;
import io.warrenmq.runtime.backend.Topology;
import io.warrenmq.runtime.backend.Transaction;
import io.warrenmq.runtime.backend.WhenFull;
import io.warrenmq.runtime.rabbitmq.Restrictions;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * The embedded broker for the tests and dev mode of an application whose production runs on
 * RabbitMQ. It refuses the sends that production would, and calls by key. What tests and the Dev UI
 * use to look at queues and to steer them stays.
 */
final class RestrictedBroker implements Backend {
  private final Backend delegate;

  RestrictedBroker(Backend delegate) {
    this.delegate = delegate;
  }

  @Override
  public Backend unwrap() {
    return delegate;
  }

  @Override
  public boolean supports(Feature feature) {
    return feature != Feature.KEYS && feature != Feature.GROUPS && delegate.supports(feature);
  }

  @Override
  public Sender sender(Destination destination, WhenFull whenFull) {
    return checked(destination, delegate.sender(destination, whenFull));
  }

  private static Sender checked(Destination destination, Sender sender) {
    return (envelope, confirm) -> {
      try {
        Restrictions.check(destination, envelope);
      } catch (WarrenException e) {
        confirm.refused(e);
        return;
      }
      sender.send(envelope, confirm);
    };
  }

  @Override
  public Transaction begin() {
    return new RestrictedTransaction(delegate.begin());
  }

  @Override
  public Administration administration() {
    return new RestrictedAdministration(delegate.administration());
  }

  @Override
  public CompletableFuture<List<Binding>> declare(Topology topology) {
    return delegate.declare(topology);
  }

  @Override
  public CompletableFuture<Void> declareTemporary(String queue, List<Binding> bindings) {
    return delegate.declareTemporary(queue, bindings);
  }

  @Override
  public Subscription subscribe(String queue, int prefetch, Consumer<Delivery> receiver) {
    return delegate.subscribe(queue, prefetch, receiver);
  }

  @Override
  public Monitor monitor() {
    return delegate.monitor();
  }

  @Override
  public CompletableFuture<Void> stopDeliveries() {
    return delegate.stopDeliveries();
  }

  @Override
  public void close() {
    delegate.close();
  }

  private record RestrictedTransaction(Transaction delegate) implements Transaction {
    @Override
    public void send(Destination destination, Envelope envelope, Confirm confirm) {
      checked(destination, delegate.sender(destination)).send(envelope, confirm);
    }

    @Override
    public CompletableFuture<KeyOutcome> cancel(Destination destination, String key) {
      return Restrictions.noKeys("cancel");
    }

    @Override
    public CompletableFuture<KeyOutcome> reschedule(
        Destination destination, String key, Instant dueAt) {
      return Restrictions.noKeys("reschedule");
    }

    @Override
    public CompletableFuture<Void> commit() {
      return delegate.commit();
    }

    @Override
    public CompletableFuture<Void> endInDoubt() {
      return delegate.endInDoubt();
    }

    @Override
    public CompletableFuture<Void> rollback() {
      return delegate.rollback();
    }
  }

  private record RestrictedAdministration(Administration delegate) implements Administration {
    @Override
    public CompletableFuture<KeyOutcome> cancel(Destination destination, String key) {
      return Restrictions.noKeys("cancel");
    }

    @Override
    public CompletableFuture<KeyOutcome> reschedule(
        Destination destination, String key, Instant dueAt) {
      return Restrictions.noKeys("reschedule");
    }

    @Override
    public CompletableFuture<List<QueueStats>> queues() {
      return delegate.queues();
    }

    @Override
    public CompletableFuture<QueueStats> stats(Destination destination) {
      return delegate.stats(destination);
    }

    @Override
    public Pages browse(Destination destination, MessageState state) {
      return delegate.browse(destination, state);
    }

    @Override
    public CompletableFuture<Long> redrive(Destination destination, long max) {
      return delegate.redrive(destination, max);
    }

    @Override
    public CompletableFuture<Long> redrive(Destination destination, String id) {
      return delegate.redrive(destination, id);
    }

    @Override
    public CompletableFuture<Long> purge(Destination destination, MessageState state) {
      return delegate.purge(destination, state);
    }

    @Override
    public CompletableFuture<Long> move(String fromQueue, String toQueue) {
      return delegate.move(fromQueue, toQueue);
    }

    @Override
    public CompletableFuture<Void> setPaused(Destination destination, boolean paused) {
      return delegate.setPaused(destination, paused);
    }

    @Override
    public CompletableFuture<Void> delete(String queue) {
      return delegate.delete(queue);
    }

    @Override
    public CompletableFuture<Void> backup(Path directory) {
      return delegate.backup(directory);
    }
  }
}
