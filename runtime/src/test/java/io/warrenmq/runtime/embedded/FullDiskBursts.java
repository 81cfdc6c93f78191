package io.warrenmq.runtime.embedded;

import io.warrenmq.BrokerFullException;
import io.warrenmq.runtime.backend.WhenFull;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.backend.model.MessageId;
import io.warrenmq.runtime.backend.model.Outcome;
import io.warrenmq.runtime.embedded.Copy.Message;
import java.util.function.Consumer;

/** What a {@link Session} does while its disk is full. */
record FullDiskBursts(Session session, Handlers handlers, Consumer<Event> events) {
  private static final Destination QUEUE = Destination.queue("plain");
  private static final int MOST_A_BURST = 40;

  void sendUntilRefused() {
    for (int left = MOST_A_BURST; left > 0 && trySend(); left--) {}
  }

  /** Deliveries and acks must go on. */
  void drain() {
    for (int left = MOST_A_BURST; left > 0 && !session.model.deliverable(QUEUE).isEmpty(); left--) {
      Model.Attempt attempt = handlers.claim(QUEUE);
      if (attempt == null) {
        return;
      }
      handlers.settle(attempt, Outcome.ACK);
      events.accept(Event.ACK_ON_A_FULL_DISK);
    }
  }

  boolean trySend() {
    Model model = session.model;
    Workload workload = session.workload;
    Message message = workload.message(Envelope.NO_METADATA, 1200);
    session.begin("try to send", message.name());
    model.send(QUEUE, message, null);
    try {
      MessageId id =
          session.stepped.await(
              Client.confirmed(
                  confirm ->
                      session
                          .stepped
                          .broker
                          .sender(QUEUE, WhenFull.FAIL)
                          .send(message.envelope(), confirm)));
      workload.noteId(message, id.toString());
      model.store.aftermath.answered(model.store.step);
      return true;
    } catch (BrokerFullException refusal) {
      events.accept(Event.SEND_REFUSED_BY_A_FULL_DISK);
      model.store.select(copy -> copy.message.equals(message)).forEach(model.store::remove);
      return false;
    }
  }
}
