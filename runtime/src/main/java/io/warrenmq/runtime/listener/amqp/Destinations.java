package io.warrenmq.runtime.listener.amqp;

import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.embedded.ListenerApi;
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

    static Traits of(DeclaredTerms declaration) {
      return new Traits(
          declaration.isSet(ExchangeMethods.INTERNAL),
          declaration.isForeign() || declaration.isSet(ExchangeMethods.DELAYED));
    }
  }

  private final ListenerApi gateway;
  private final Map<Destination, Traits> known = new HashMap<>();
  private long exchangesDeleted;

  Destinations(ListenerApi gateway) {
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
            .thenApply(found -> found.map(DeclaredTerms::of).map(Traits::of).orElse(Traits.PLAIN))
        : Refusals.existing(destination, gateway.exchange(destination.name()))
            .thenApply(info -> Traits.of(DeclaredTerms.of(info)));
  }

  void remember(Destination destination, Traits traits) {
    // Nothing tells when a client's queue is replaced by the application's, whose delays must
    // count.
    if (!destination.isQueue() || traits.heedsDelay()) {
      known.put(destination, traits);
    }
  }
}
