package io.warrenmq.runtime.listener.amqp;

import static java.util.Objects.requireNonNull;

import io.warrenmq.runtime.backend.model.DeathReason;
import io.warrenmq.runtime.backend.model.Outcome;
import io.warrenmq.runtime.embedded.delivery.RemoteDelivery;
import io.warrenmq.runtime.listener.amqp.topology.QueueDeclareParser;
import io.warrenmq.runtime.listener.amqp.wire.Fields;
import io.warrenmq.runtime.listener.amqp.wire.Method;
import io.warrenmq.runtime.listener.amqp.wire.ReplyCode;
import java.util.Map;
import java.util.TreeMap;

/** The deliveries of one channel that its client has yet to settle, by tag. */
final class Unacked {
  private static final Outcome REQUEUE = new Outcome.Retry("An AMQP consumer gave it back", null);
  private static final Outcome REJECT =
      new Outcome.DeadLetter(DeathReason.REJECTED, "An AMQP consumer rejected it");

  /** {@code counted} is as in {@link QueueDeclareParser#countsDeliveries}. */
  record Held(RemoteDelivery delivery, boolean counted) {}

  private final AmqpChannel channel;
  private final TreeMap<Long, Held> byTag = new TreeMap<>();
  private final Runnable onLapse = this::lapsed;
  private long lastTag;

  Unacked(AmqpChannel channel) {
    this.channel = channel;
  }

  int size() {
    return byTag.size();
  }

  /**
   * Starts the lease and returns the delivery tag, or 0 if the broker has revoked the delivery.
   * Read the body before this call, which may free it.
   */
  long claim(RemoteDelivery delivery, boolean counted, boolean noAck) {
    if (!delivery.claim(onLapse)) {
      return 0;
    }
    lastTag++;
    if (noAck) {
      delivery.settle(Outcome.ACK);
    } else {
      byTag.put(lastTag, new Held(delivery, counted));
      delivery.passedOn();
    }
    return lastTag;
  }

  /** On the broker's thread. AMQP cannot revoke a single delivery, so the channel is closed. */
  private void lapsed() {
    channel.failSoon(
        ReplyCode.PRECONDITION_FAILED.error(
            "delivery acknowledgement on channel %d timed out at the queue's x-consumer-timeout or visibility timeout",
            channel.number),
        Method.NONE);
  }

  /** Handles {@code basic.ack}, {@code basic.nack} or {@code basic.reject}. */
  void settle(Method method, Fields in) {
    long tag = in.longLongInt();
    Fields.Bits flags = in.bits();
    switch (method) {
      case BASIC_ACK -> settle(tag, flags.get(0), Outcome.ACK);
      case BASIC_NACK -> settle(tag, flags.get(0), flags.get(1) ? REQUEUE : REJECT);
      default -> settle(tag, false, flags.get(0) ? REQUEUE : REJECT);
    }
  }

  private void settle(long tag, boolean multiple, Outcome outcome) {
    boolean all = multiple && tag == 0;
    if (!all && !byTag.containsKey(tag)) {
      throw ReplyCode.PRECONDITION_FAILED.error(
          "unknown delivery tag %s", Long.toUnsignedString(tag));
    }
    if (multiple) {
      Map<Long, Held> covered = all ? byTag : byTag.headMap(tag, true);
      covered.forEach((each, held) -> settle(each, held, outcome));
      covered.clear();
    } else {
      settle(tag, requireNonNull(byTag.remove(tag)), outcome);
    }
  }

  private void settle(long tag, Held held, Outcome outcome) {
    TxMethods tx = channel.tx();
    if (tx == null) {
      held.delivery().settle(outcome);
    } else {
      tx.add(tag, held, outcome);
    }
  }

  void restore(long tag, Held held) {
    byTag.put(tag, held);
  }

  void recover(Fields in) {
    if (!in.bits().get(0)) {
      throw ReplyCode.NOT_IMPLEMENTED.error("requeue=false");
    }
    failCounted();
    releaseAll();
  }

  /** Spends an attempt of each message whose queue counts every delivery. */
  void failCounted() {
    byTag.values().stream().filter(Held::counted).forEach(held -> held.delivery().settle(REQUEUE));
  }

  void releaseAll() {
    byTag.values().forEach(held -> held.delivery().settle(Outcome.RELEASE));
    byTag.clear();
  }
}
