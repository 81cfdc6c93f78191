package org.acme;

import io.quarkus.logging.Log;
import io.smallrye.mutiny.Uni;
import io.smallrye.reactive.messaging.MutinyEmitter;
import io.warrenmq.OutgoingMetadata;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.time.Duration;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.eclipse.microprofile.reactive.messaging.Message;

@ApplicationScoped
public class OrderTimeouts {
  @Inject @Channel("tasks") MutinyEmitter<OrderId> tasks;

  Uni<Void> start(OrderId id, Duration delay) { // completes once the message is on disk
    return tasks.sendMessage(Message.of(id).addMetadata(OutgoingMetadata.ofDelay(delay)));
  }

  @Incoming("tasks")
  void closeIfUnpaid(OrderId id) { // returning acks; throwing retries, then dead-letters
    Log.infof("Time is up for %s", id);
  }
}
