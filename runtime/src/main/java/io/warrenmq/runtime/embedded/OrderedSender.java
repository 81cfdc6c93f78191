package io.warrenmq.runtime.embedded;

import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Confirm;
import io.warrenmq.runtime.backend.WhenFull;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.embedded.records.AmqpProperties;
import io.warrenmq.runtime.embedded.records.Contents;
import io.warrenmq.runtime.embedded.records.QueueOptions;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** One sender, whose sends are taken in order. Any thread may send on it. */
final class OrderedSender {
  final Engine engine;
  final WhenFull whenFull;
  final @Nullable BrokerTransaction transaction;

  /** A listener's client is told of an unheard broadcast, and never waits for a full queue. */
  final boolean ofClient;

  final @Nullable QueueOptions forNewQueues;

  /** Whether the broker limits its unconfirmed bytes. All other senders limit their own. */
  final boolean limited;

  /** For the broker's thread. */
  final ArrayDeque<SendCommand> waiting = new ArrayDeque<>(0);

  private OrderedSender(
      Engine engine,
      WhenFull whenFull,
      @Nullable BrokerTransaction transaction,
      boolean ofClient,
      @Nullable QueueOptions forNewQueues,
      boolean limited) {
    this.limited = limited;
    this.engine = engine;
    this.whenFull = whenFull;
    this.transaction = transaction;
    this.ofClient = ofClient;
    this.forNewQueues = forNewQueues;
  }

  static OrderedSender ofApplication(
      Engine engine, WhenFull whenFull, @Nullable BrokerTransaction transaction) {
    return new OrderedSender(engine, whenFull, transaction, false, null, false);
  }

  static OrderedSender limited(Engine engine) {
    return new OrderedSender(engine, WhenFull.FAIL, null, false, null, true);
  }

  static OrderedSender ofClient(
      Engine engine, WhenFull whenFull, @Nullable QueueOptions forNewQueues) {
    return new OrderedSender(engine, whenFull, null, true, forNewQueues, whenFull == WhenFull.FAIL);
  }

  void send(
      Destination to, Envelope envelope, @Nullable AmqpProperties amqpProperties, Confirm confirm) {
    SendCommand send;
    try {
      send =
          new SendCommand(
              this,
              to,
              new Contents(envelope, to.isQueue() ? "" : to.name(), amqpProperties),
              confirm);
    } catch (WarrenException refusal) {
      confirm.refused(refusal);
      return;
    } catch (OutOfMemoryError e) {
      confirm.refused(new WarrenException("The heap has no room for a message to the " + to, e));
      return;
    }
    engine.mailbox.post(send);
  }
}
