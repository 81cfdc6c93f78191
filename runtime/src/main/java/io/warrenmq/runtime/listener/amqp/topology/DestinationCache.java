package io.warrenmq.runtime.listener.amqp.topology;

import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.embedded.ListenerApi;
import io.warrenmq.runtime.listener.amqp.wire.AmqpErrors;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One connection's cache of publish targets, so that a publish need not wait for a look-up. */
public final class DestinationCache {
  private static final int MAX_REMEMBERED = 4096;

  public record Traits(boolean internal, boolean honoursDelay) {
    public static final Traits PLAIN = new Traits(false, false);

    static Traits of(DeclareArguments declaration) {
      return new Traits(
          declaration.isSet(DeclareArguments.INTERNAL),
          !declaration.isDeclaredOverAmqp() || declaration.isSet(DeclareArguments.DELAYED));
    }
  }

  private final ListenerApi api;
  private final Map<Destination, Traits> known = new HashMap<>();
  private long exchangesDeleted;

  public DestinationCache(ListenerApi api) {
    this.api = api;
  }

  public @Nullable Traits known(Destination destination) {
    long deleted = api.exchangesDeleted();
    if (deleted != exchangesDeleted || known.size() > MAX_REMEMBERED) {
      exchangesDeleted = deleted;
      known.clear();
    }
    return known.get(destination);
  }

  /** A missing exchange is an error. A missing queue only leaves the message unrouted. */
  public CompletableFuture<Traits> lookUp(Destination destination) {
    return destination.isQueue()
        ? AmqpErrors.unlessMissing(api.queue(destination.name()))
            .thenApply(
                found -> found.map(DeclareArguments::of).map(Traits::of).orElse(Traits.PLAIN))
        : AmqpErrors.existing(destination, api.exchange(destination.name()))
            .thenApply(info -> Traits.of(DeclareArguments.of(info)));
  }

  public void remember(Destination destination, Traits traits) {
    // A queue that ignores delays is never cached: an application's queue, which honours them,
    // could replace it unnoticed.
    if (!destination.isQueue() || traits.honoursDelay()) {
      known.put(destination, traits);
    }
  }
}
