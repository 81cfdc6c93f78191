package io.warrenmq.runtime.channel.consume;

import io.warrenmq.WarrenException;
import io.warrenmq.runtime.transaction.JoinedTransaction;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.jspecify.annotations.Nullable;

/**
 * Tells an input that its ack comes from a message which was sent in a transaction. The input then
 * waits for the commit, since a rollback would lose both messages.
 */
public final class TransactionalAcks {
  private static final ThreadLocal<@Nullable JoinedTransaction> ACKING = new ThreadLocal<>();

  private TransactionalAcks() {}

  /** Runs the sent message's ack function, which may lead to the ack of an input. */
  public static void ackBeforeCommit(Message<?> sent, JoinedTransaction transaction) {
    ACKING.set(transaction);
    try {
      sent.ack();
    } finally {
      ACKING.remove();
    }
  }

  /** The transaction of the send whose ack function this thread runs, or null. */
  static @Nullable JoinedTransaction ofRunningAck() {
    return ACKING.get();
  }

  public static WarrenException rolledBack() {
    return new WarrenException("The transaction that handled the message was rolled back");
  }
}
