package io.warrenmq.runtime.listener.amqp;

import io.warrenmq.runtime.backend.Destination;
import io.warrenmq.runtime.broker.Gateway;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What one connection has learnt of where it publishes, so that a publish waits for no look-up. */
final class Destinations {
  private static final int MAX_REMEMBERED = 4096;

  /** What a publish has to know. */
  record Traits(boolean internal, boolean heedsDelay) {
    static final Traits PLAIN = new Traits(false, false);

    static Traits of(Declaration declaration) {
      return new Traits(
          declaration.isSet(Exchanges.INTERNAL),
          declaration.isForeign() || declaration.isSet(Exchanges.DELAYED));
    }
  }

  private final Gateway gateway;
  private final Map<Destination, Traits> known = new HashMap<>();
  private long exchangesDeleted;

  Destinations(Gateway gateway) {
    this.gateway = gateway;
  }

  @Nullable Traits known(Destination destination) {
    long deleted = gateway.exchangesDeleted();
    if (deleted != exchangesDeleted || known.size() > MAX_REMEMBERED) {
      exchangesDeleted = deleted;
      known.clear();
    }
    return known.get(destination);
  }

  /** A missing exchange is a fault. A missing queue only leaves the message unrouted. */
  CompletableFuture<Traits> lookUp(Destination destination) {
    return destination.isQueue()
        ? Refusals.unlessMissing(gateway.queue(destination.name()))
            .thenApply(found -> found.map(Declaration::of).map(Traits::of).orElse(Traits.PLAIN))
        : Refusals.existing(destination, gateway.exchange(destination.name()))
            .thenApply(info -> Traits.of(Declaration.of(info)));
  }

  void remember(Destination destination, Traits traits) {
    // Nothing tells when a client's queue is replaced by the application's, whose delays must
    // count.
    if (!destination.isQueue() || traits.heedsDelay()) {
      known.put(destination, traits);
    }
  }
}
