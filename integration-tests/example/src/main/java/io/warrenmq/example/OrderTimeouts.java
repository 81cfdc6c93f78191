package io.warrenmq.example;

import io.smallrye.reactive.messaging.MutinyEmitter;
import io.warrenmq.Feature;
import io.warrenmq.OnDuplicate;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.Warren;
import io.warrenmq.example.Orders.Status;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.time.Duration;
import org.eclipse.microprofile.config.inject.ConfigProperty;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.eclipse.microprofile.reactive.messaging.Message;

/** Closes an order that is not paid in time. */
@ApplicationScoped
public class OrderTimeouts {
  @Inject Warren warren;
  @Inject Orders orders;
  @Inject OrderEvents events;

  @Inject
  @Channel("order-timeouts")
  MutinyEmitter<String> timeouts;

  @Inject
  @ConfigProperty(name = "shop.payment-window")
  Duration paymentWindow;

  void start(String orderId) {
    var metadata = OutgoingMetadata.builder().withDelay(paymentWindow);
    if (warren.supports(Feature.KEYS)) {
      metadata.withKey(orderId, OnDuplicate.REPLACE);
    }
    timeouts.sendMessageAndAwait(Message.of(orderId).addMetadata(metadata.build()));
  }

  void cancel(String orderId) {
    if (warren.supports(Feature.KEYS)) {
      warren.queue("order-timeouts").cancel(orderId).await().indefinitely();
    }
  }

  /** Checks the payment all the same: a cancel may come too late, or not be supported. */
  @Incoming("order-timeouts")
  void closeIfUnpaid(String orderId) {
    if (orders.settle(orderId, Status.CLOSED)) {
      events.publish(new OrderEvent(orderId, Status.CLOSED));
    }
  }
}
