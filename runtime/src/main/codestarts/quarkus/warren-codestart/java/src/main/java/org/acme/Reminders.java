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
public class Reminders {
    public record Reminder(String text) {}

    @Inject
    @Channel("reminders")
    MutinyEmitter<Reminder> reminders;

    /** Sends when it is subscribed to, and completes once the message is on disk. */
    public Uni<Void> remindLater(String text) {
        OutgoingMetadata later = OutgoingMetadata.ofDelay(Duration.ofMinutes(30));
        return reminders.sendMessage(Message.of(new Reminder(text)).addMetadata(later));
    }

    /** Returning acks the message. Throwing retries it with backoff, and then dead-letters it. */
    @Incoming("reminders")
    void remind(Reminder reminder) {
        Log.infof("Reminder: %s", reminder.text());
    }
}
