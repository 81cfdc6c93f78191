package io.warrenmq.runtime.connector;

import io.smallrye.reactive.messaging.GenericPayload;
import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Confirm;
import io.warrenmq.runtime.backend.Destination;
import io.warrenmq.runtime.backend.Envelope;
import io.warrenmq.runtime.backend.Sender;
import io.warrenmq.runtime.backend.Text;
import io.warrenmq.runtime.backend.Transaction;
import io.warrenmq.runtime.backend.WhenFull;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Where the producers of one channel send. */
public final class Sink {
  private final Connector connector;
  private final String channel;
  private final Destination destination;
  private final String defaultRoutingKey;
  private final boolean enabled;
  private final Sender prompt;
  private final ThrottledLog refusals = new ThrottledLog(Logger.Level.ERROR);

  Sink(
      Connector connector,
      String channel,
      Destination destination,
      String defaultRoutingKey,
      boolean enabled) {
    this.enabled = enabled;
    this.connector = connector;
    this.channel = channel;
    this.destination = destination;
    this.defaultRoutingKey = defaultRoutingKey;
    this.prompt = connector.backend().sender(destination, WhenFull.FAIL);
  }

  /** Sends for an emitter: at once, in the calling thread's transaction, and failing when full. */
  void emit(Message<?> message, Confirm confirm) {
    Transaction transaction = null;
    Envelope envelope;
    try {
      transaction = connector.transactions().current();
      envelope = envelope(message);
    } catch (WarrenException refusal) {
      if (transaction != null) {
        transaction.refuse(refusal);
      }
      confirm.refused(refusal);
      return;
    }
    traced(message, transaction == null ? prompt : transaction.sender(destination))
        .send(envelope, confirm);
  }

  Sender traced(Message<?> message, Sender sender) {
    return connector.telemetry().tracing().traced(destination, message.getMetadata(), sender);
  }

  /** The calling thread's transaction, if a send can still join it. */
  @Nullable JoinedTransaction transaction() {
    try {
      return connector.transactions().current() instanceof JoinedTransaction joined ? joined : null;
    } catch (WarrenException cannotCommit) {
      return null;
    }
  }

  Sender newWaitingSender() {
    return connector.backend().sender(destination, WhenFull.WAIT);
  }

  /** Every message of the channel becomes an envelope here, on its sender's thread. */
  Envelope envelope(Message<?> message) {
    if (!enabled) {
      throw new WarrenException("Sending is disabled for " + this);
    }
    Object payload = message.getPayload();
    if (payload instanceof GenericPayload<?> generic) {
      payload = generic.getPayload();
    }
    return connector.codec().encode(payload, defaultRoutingKey, SendOptions.of(message));
  }

  /** Counted and logged whoever else hears of it, since many senders never look. */
  void report(Throwable refusal) {
    connector.telemetry().refusals().count(destination, refusal);
    refusals.log(null, () -> "A send to " + this + " failed: " + Nacks.describe(refusal));
  }

  Connector connector() {
    return connector;
  }

  @Override
  public String toString() {
    return "channel " + Text.quote(channel);
  }
}
