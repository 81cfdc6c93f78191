package io.warrenmq.runtime.embedded.send;

import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.Confirm;
import io.warrenmq.runtime.backend.Sender;
import io.warrenmq.runtime.backend.WhenFull;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Envelope;
import io.warrenmq.runtime.backend.policy.SendRules;
import io.warrenmq.runtime.embedded.loop.Loop;
import io.warrenmq.runtime.embedded.records.AmqpProperties;
import io.warrenmq.runtime.embedded.records.Contents;
import io.warrenmq.runtime.embedded.records.QueueOptions;
import org.jspecify.annotations.Nullable;

/** Makes senders, and checks, encodes and posts their sends on the caller's thread. */
public record Senders(
    Loop loop, SendProcessor processor, int maxMessageBytes, UnconfirmedBytes unconfirmed) {
  public Sender forApplication(Destination to, WhenFull whenFull) {
    return bound(new OrderedSender(whenFull, null, false, null, null), to);
  }

  /** Refuses sends past the limit of unconfirmed bytes. */
  public Sender limited(Destination to) {
    return bound(new OrderedSender(WhenFull.FAIL, null, false, null, unconfirmed), to);
  }

  Sender inTransaction(Destination to, TransactionState transaction) {
    return bound(new OrderedSender(WhenFull.FAIL, transaction, false, null, null), to);
  }

  private Sender bound(OrderedSender sender, Destination to) {
    return (envelope, confirm) -> send(sender, to, envelope, null, confirm);
  }

  public RemotePublisher forClient(WhenFull whenFull, @Nullable QueueOptions forNewQueues) {
    OrderedSender sender =
        new OrderedSender(
            whenFull, null, true, forNewQueues, whenFull == WhenFull.FAIL ? unconfirmed : null);
    return (to, envelope, properties, confirm) -> send(sender, to, envelope, properties, confirm);
  }

  private void send(
      OrderedSender sender,
      Destination to,
      Envelope envelope,
      @Nullable AmqpProperties properties,
      Confirm confirm) {
    SendCommand send;
    try {
      SendRules.checkBodySize(to, envelope, maxMessageBytes);
      Contents contents = new Contents(envelope, to.isQueue() ? "" : to.name(), properties);
      send = new SendCommand(processor, sender, to, contents, loop.time.wall(), confirm);
    } catch (WarrenException refusal) {
      confirm.refused(refusal);
      return;
    } catch (OutOfMemoryError e) {
      confirm.refused(new WarrenException("The heap has no room for a message to the " + to, e));
      return;
    }
    loop.mailbox.post(send);
  }
}
