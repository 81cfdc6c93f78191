package io.warrenmq.runtime.channel.produce;

import io.smallrye.reactive.messaging.providers.locals.LocalContextMetadata;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.channel.consume.Attempt;
import io.warrenmq.runtime.transaction.JoinedTransaction;
import java.util.Set;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the ack of a message that was sent in a transaction from acking, before the commit, the
 * input that the message was made from. A rollback would lose both.
 *
 * <p>The sender may wait for its own ack function inside the transaction, so that function runs at
 * once where it safely can: an input of Warren's notices the transaction, and defers its own ack.
 * Another connector's input cannot, so a message that may lead to one is acked after the commit.
 */
public final class OtherConnectorAcks {
  private static final ThreadLocal<@Nullable JoinedTransaction> ACKING = new ThreadLocal<>();

  private final Set<String> otherInvokers;

  /** Takes the names of the classes that call the handlers which Warren does not feed. */
  public OtherConnectorAcks(Set<String> otherInvokers) {
    this.otherInvokers = otherInvokers;
  }

  /** Call it on the sender's thread. An ack function is opaque, so the caller is what shows. */
  boolean mayAckAnotherConnector(Message<?> sent) {
    if (sent.getMetadata().get(LocalContextMetadata.class).isPresent()) {
      return Attempt.of(sent) == null;
    }
    return !otherInvokers.isEmpty()
        && StackWalker.getInstance()
            .walk(frames -> frames.anyMatch(it -> otherInvokers.contains(it.getClassName())));
  }

  static void ackBeforeCommit(Message<?> sent, JoinedTransaction transaction) {
    ACKING.set(transaction);
    try {
      sent.ack();
    } finally {
      ACKING.remove();
    }
  }

  /** The transaction of the send whose ack function this thread runs, or null. */
  public static @Nullable JoinedTransaction ofRunningAck() {
    return ACKING.get();
  }

  public static WarrenException rolledBack() {
    return new WarrenException("The transaction that passed the message on was rolled back");
  }
}
