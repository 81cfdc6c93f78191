package io.warrenmq.example;

import io.smallrye.reactive.messaging.MutinyEmitter;
import io.warrenmq.IncomingMetadata;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.concurrent.atomic.AtomicInteger;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Incoming;

/** Sends mail through a server that is busy every other time. Warren retries with backoff. */
@ApplicationScoped
public class Mailer {
  public record Mail(String orderId, String subject) {}

  @Inject Orders orders;

  @Inject
  @Channel("mail")
  MutinyEmitter<Mail> outbox;

  private final AtomicInteger calls = new AtomicInteger();

  void confirm(String orderId) {
    outbox.sendAndAwait(new Mail(orderId, "confirmation"));
  }

  @Incoming("mail")
  void deliver(Mail mail, IncomingMetadata delivery) {
    if (calls.incrementAndGet() % 2 == 1) {
      orders.note(
          mail.orderId(), mail.subject() + " mail failed on attempt " + delivery.getAttempt());
      throw new IllegalStateException("The mail server is busy");
    }
    orders.note(mail.orderId(), mail.subject() + " mail sent on attempt " + delivery.getAttempt());
  }
}
