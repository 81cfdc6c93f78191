package io.warrenmq.runtime;

import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Administration;
import io.warrenmq.runtime.backend.Backend;
import io.warrenmq.runtime.backend.Confirm;
import io.warrenmq.runtime.backend.Delivery;
import io.warrenmq.runtime.backend.Sender;
import io.warrenmq.runtime.backend.Subscription;
import io.warrenmq.runtime.backend.Transaction;
import io.warrenmq.runtime.backend.WhenFull;
import io.warrenmq.runtime.backend.ability.Abilities;
import io.warrenmq.runtime.backend.metrics.Monitor;
import io.warrenmq.runtime.backend.model.Binding;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.backend.model.Topology;
import io.warrenmq.runtime.rabbitmq.message.Restrictions;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * The embedded broker for the tests and dev mode of an application whose production runs on
 * RabbitMQ. It refuses the sends that production would, and cancel and reschedule. Browsing,
 * pausing and the test clock still work, for tests and the Dev UI.
 */
final class RestrictedBackend implements Backend {
  private final Backend delegate;
  private final Abilities abilities;

  RestrictedBackend(Backend delegate) {
    this.delegate = delegate;
    this.abilities = delegate.abilities().withKeysAndGroupsOf(Restrictions.ABILITIES);
  }

  @Override
  public Abilities abilities() {
    return abilities;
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
  public Transaction join() {
    return new RestrictedTransaction(delegate.join());
  }

  @Override
  public Administration administration() {
    return delegate.administration();
  }

  @Override
  public CompletableFuture<Void> declare(Topology topology) {
    return delegate.declare(topology);
  }

  @Override
  public CompletableFuture<List<Binding>> prune(Topology declared) {
    return delegate.prune(declared);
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
    public void flush() {
      delegate.flush();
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
}
