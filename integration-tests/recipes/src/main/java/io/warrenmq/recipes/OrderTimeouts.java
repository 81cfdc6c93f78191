package io.warrenmq.recipes;

import io.smallrye.mutiny.Uni;
import io.smallrye.reactive.messaging.MutinyEmitter;
import io.warrenmq.KeyOutcome;
import io.warrenmq.OnDuplicate;
import io.warrenmq.OutgoingMetadata;
import io.warrenmq.Warren;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.time.Duration;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.eclipse.microprofile.reactive.messaging.Message;

@ApplicationScoped
public class OrderTimeouts {
  @Inject Shop shop;
  @Inject Warren warren;

  @Inject
  @Channel("order-timeouts")
  MutinyEmitter<String> timeouts;

  public Uni<Void> placed(String orderId) {
    var metadata =
        OutgoingMetadata.builder()
            .withDelay(Duration.ofMinutes(30))
            .withKey(orderId, OnDuplicate.KEEP)
            .build();
    return timeouts.sendMessage(Message.of(orderId).addMetadata(metadata));
  }

  public Uni<KeyOutcome> paid(String orderId) {
    return warren.queue("order-timeouts").cancel(orderId);
  }

  @Incoming("order-timeouts")
  void timedOut(String orderId) {
    shop.closeIfUnpaid(orderId);
  }
}
