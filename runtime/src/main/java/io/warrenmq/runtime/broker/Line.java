package io.warrenmq.runtime.broker;

import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Confirm;
import io.warrenmq.runtime.backend.Destination;
import io.warrenmq.runtime.backend.Envelope;
import io.warrenmq.runtime.backend.WhenFull;
import io.warrenmq.runtime.broker.records.Contents;
import io.warrenmq.runtime.broker.records.Publication;
import io.warrenmq.runtime.broker.records.QueueOptions;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** One sender, whose sends are taken in order. Any thread may send on it. */
final class Line {
  final Engine engine;
  final WhenFull whenFull;
  final @Nullable BrokerTransaction transaction;

  /** A listener's client is told of an unheard broadcast, and never waits for a full queue. */
  final boolean ofClient;

  final @Nullable QueueOptions forNewQueues;

  /** Whether the broker limits its unconfirmed bytes. All other senders limit their own. */
  final boolean limited;

  /** For the broker's thread. */
  final ArrayDeque<Send> waiting = new ArrayDeque<>(0);

  private Line(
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

  static Line ofApplication(
      Engine engine, WhenFull whenFull, @Nullable BrokerTransaction transaction) {
    return new Line(engine, whenFull, transaction, false, null, false);
  }

  static Line limited(Engine engine) {
    return new Line(engine, WhenFull.FAIL, null, false, null, true);
  }

  static Line ofClient(Engine engine, WhenFull whenFull, @Nullable QueueOptions forNewQueues) {
    return new Line(engine, whenFull, null, true, forNewQueues, whenFull == WhenFull.FAIL);
  }

  void send(Destination to, Envelope envelope, @Nullable Publication publication, Confirm confirm) {
    Send send;
    try {
      send =
          new Send(
              this,
              to,
              new Contents(envelope, to.isQueue() ? "" : to.name(), publication),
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
