package io.warrenmq.runtime.embedded.send;

import io.warrenmq.runtime.backend.WhenFull;
import io.warrenmq.runtime.embedded.records.QueueOptions;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * The options of one sender, and its sends that wait for room. Its sends are processed in order.
 */
final class OrderedSender {

  final WhenFull whenFull;
  final @Nullable TransactionState transaction;

  /**
   * A listener's client is told of a broadcast that reaches no queue, and never waits for a full
   * one.
   */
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
