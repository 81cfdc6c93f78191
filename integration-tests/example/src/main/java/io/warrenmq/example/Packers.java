package io.warrenmq.example;

import io.smallrye.reactive.messaging.MutinyEmitter;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Incoming;

/**
 * Two workers share one queue. With a prefetch of 1, the fast one ends up with most of the work.
 */
@ApplicationScoped
public class Packers {
  @Inject Orders orders;

  @Inject
  @Channel("packing")
  MutinyEmitter<String> packing;

  void request(String orderId) {
    packing.sendAndAwait(orderId);
  }

  @Incoming("packing")
  void fast(String orderId) {
    orders.note(orderId, "packed by the fast packer");
  }

  @Incoming("packing")
  void slow(String orderId) throws InterruptedException {
    Thread.sleep(2_000);
    orders.note(orderId, "packed by the slow packer");
  }
}
