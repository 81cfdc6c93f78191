package io.warrenmq.runtime.backend;

import io.warrenmq.Feature;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * Moves and keeps messages. Any thread may call it, and no call blocks but {@link #close}. Calls
 * from one thread take effect in order.
 *
 * <p>Callbacks and futures complete on the back end's own threads. They must not block or run an
 * application's code.
 */
public interface Backend extends AutoCloseable {
  /**
   * Makes all that the application's channels need. Called once, before they send or subscribe. A
   * binding from an earlier declaration that this one lacks is removed.
   *
   * @return the bindings that were removed
   */
  CompletableFuture<List<Binding>> declare(Topology topology);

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

  Transaction begin();

  Administration administration();

  Monitor monitor();

  boolean supports(Feature feature);

  /** The back end that keeps the messages, if this one only passes calls on to it. */
  default Backend unwrap() {
    return this;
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
