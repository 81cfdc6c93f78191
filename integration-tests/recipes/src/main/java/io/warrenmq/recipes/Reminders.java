package io.warrenmq.recipes;

import io.smallrye.mutiny.Uni;
import io.smallrye.reactive.messaging.MutinyEmitter;
import io.warrenmq.OnDuplicate;
import io.warrenmq.OutgoingMetadata;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.Instant;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.eclipse.microprofile.reactive.messaging.Message;

@ApplicationScoped
public class Reminders {
  private static final Duration NOTICE = Duration.ofHours(24);

  @Inject Shop shop;

  @Inject
  @Channel("reminders")
  MutinyEmitter<String> reminders;

  public Uni<Void> bookedOrMoved(String appointmentId, Instant start) {
    var metadata =
        OutgoingMetadata.builder()
            .withDeliveryTime(start.minus(NOTICE))
            .withKey(appointmentId, OnDuplicate.REPLACE)
            .build();
    return reminders.sendMessage(Message.of(appointmentId).addMetadata(metadata));
  }

  @Incoming("reminders")
  void remind(String appointmentId) {
    shop.remind(appointmentId);
  }
}
