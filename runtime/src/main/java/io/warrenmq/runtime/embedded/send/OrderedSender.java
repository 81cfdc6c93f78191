package io.warrenmq.runtime.embedded.send;

import io.warrenmq.runtime.backend.WhenFull;
import io.warrenmq.runtime.embedded.records.QueueOptions;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** One sender's options, and its sends that wait for room, in order. */
final class OrderedSender {

  final WhenFull whenFull;
  final @Nullable TransactionState transaction;

  /** A listener's client hears of an unrouted broadcast, and never waits for a full queue. */
  final boolean ofClient;

  final @Nullable QueueOptions forNewQueues;

  /** Null for a sender that limits its own unconfirmed bytes. */
  final @Nullable UnconfirmedBytes unconfirmed;

  /** For the broker's thread. */
  final ArrayDeque<SendCommand> waiting = new ArrayDeque<>(0);

  OrderedSender(
      WhenFull whenFull,
      @Nullable TransactionState transaction,
      boolean ofClient,
      @Nullable QueueOptions forNewQueues,
      @Nullable UnconfirmedBytes unconfirmed) {
    this.whenFull = whenFull;
    this.transaction = transaction;
    this.ofClient = ofClient;
    this.forNewQueues = forNewQueues;
    this.unconfirmed = unconfirmed;
  }
}
