package io.warrenmq.runtime.backend;

import io.warrenmq.Feature;
import io.warrenmq.runtime.backend.ability.Abilities;
import io.warrenmq.runtime.backend.metrics.Monitor;
import io.warrenmq.runtime.backend.model.Binding;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Topology;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * Stores and delivers messages. Any thread may call it, and no call blocks but {@link #join} and
 * {@link #close}. Calls from one thread take effect in order.
 *
 * <p>Callbacks and futures complete on the back end's own threads. They must not block or run an
 * application's code.
 */
public interface Backend extends AutoCloseable {
  /** Makes all that the application's channels need, before they send or subscribe. Only adds. */
  CompletableFuture<Void> declare(Topology topology);

  /**
   * Removes the bindings that this application declared earlier and no longer does. A back end that
   * several instances share waits until none of them needs such a binding.
   *
   * @return the bindings that were removed at once
   */
  CompletableFuture<List<Binding>> prune(Topology declared);

  /** Makes a temporary queue with these bindings. It lasts until it is deleted or the stop. */
  CompletableFuture<Void> declareTemporary(String queue, List<Binding> bindings);

  /** A send to a queue that does not exist creates it. */
  Sender sender(Destination destination, WhenFull whenFull);

  /**
   * Joins the consumers of a queue, creating it if need be.
   *
   * @param prefetch the most unsettled deliveries that this consumer holds
   * @param receiver gets one delivery for each unit of credit. It is called under a lock, by the
   *     back end or inside {@link Subscription#request} or {@link Delivery#settle}, and should only
   *     pass the delivery on.
   */
  Subscription subscribe(String queue, int prefetch, Consumer<Delivery> receiver);

  /**
   * Joins the application's transaction, on that transaction's thread. It and the calls of its
   * result may block, since a database takes part through the caller's connection.
   */
  Transaction join();

  Administration administration();

  Monitor monitor();

  Abilities abilities();

  default boolean supports(Feature feature) {
    return abilities().supports(feature);
  }

  /** Begins a graceful stop: once this completes, no claim succeeds. All else goes on. */
  CompletableFuture<Void> stopDeliveries();

  /**
   * Stores the accepted sends and settles, gives back what is unsettled without spending an
   * attempt, and waits for that. A send that waits for room fails, as does any later call.
   */
  @Override
  void close();
}
