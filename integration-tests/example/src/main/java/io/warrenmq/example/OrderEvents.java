package io.warrenmq.example;

import io.smallrye.reactive.messaging.MutinyEmitter;
import io.smallrye.reactive.messaging.annotations.Broadcast;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Incoming;

/** A broadcast: each subscriber has a durable queue of its own, with its own retries. */
@ApplicationScoped
public class OrderEvents {
  @Inject Orders orders;

  @Inject
  @Broadcast
  @Channel("order-events")
  MutinyEmitter<OrderEvent> events;

  void publish(OrderEvent event) {
    events.sendAndAwait(event);
  }

  @Incoming("order-events")
  void accounting(OrderEvent event) {
    orders.note(event.orderId(), "accounting heard " + event.status());
  }

  @Incoming("order-events")
  void analytics(OrderEvent event) {
    orders.note(event.orderId(), "analytics heard " + event.status());
  }
}
