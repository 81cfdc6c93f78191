package io.warrenmq.runtime.channel.produce;

import io.smallrye.reactive.messaging.providers.locals.LocalContextMetadata;
import io.warrenmq.runtime.channel.consume.Attempt;
import java.util.Set;
import org.eclipse.microprofile.reactive.messaging.Message;

/**
 * Finds the sent messages whose ack function may ack an input of another connector. In a
 * transaction that function has to wait for the commit, since a rollback would lose both messages.
 * Any other ack function runs at once, as its sender may be waiting for it inside the transaction.
 *
 * @param otherInvokers the names of the classes that call the handlers which Warren does not feed
 */
public record OtherConnectorAcks(Set<String> otherInvokers) {
  /** Call it on the sender's thread. An ack function is opaque, so this looks at who sends. */
  boolean mayAckAnotherConnector(Message<?> sent) {
    if (sent.getMetadata().get(LocalContextMetadata.class).isPresent()) {
      return Attempt.of(sent) == null;
    }
    return !otherInvokers.isEmpty()
        && StackWalker.getInstance()
            .walk(frames -> frames.anyMatch(it -> otherInvokers.contains(it.getClassName())));
  }
}
