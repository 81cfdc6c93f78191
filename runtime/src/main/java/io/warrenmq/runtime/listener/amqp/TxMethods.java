package io.warrenmq.runtime.listener.amqp;

import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.model.Outcome;
import io.warrenmq.runtime.listener.amqp.wire.Method;
import io.warrenmq.runtime.listener.amqp.wire.ReplyCode;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A channel's transaction. It holds publishes and settles until the commit, and settles only once
 * the publishes are on disk, so a crash in between can repeat work but loses none.
 */
final class TxMethods {
  private record Settle(long tag, Unacked.Held held, Outcome outcome) {}

  private final AmqpChannel channel;
  private final List<PublishedMessage> publishes = new ArrayList<>();
  private final List<Settle> settles = new ArrayList<>();
  private @Nullable WarrenException refusal;

  TxMethods(AmqpChannel channel) {
    this.channel = channel;
  }

  void add(PublishedMessage publish) {
    channel.connection.memory.take(publish.memoryBytes());
    publishes.add(publish);
  }

  void add(long tag, Unacked.Held held, Outcome outcome) {
    settles.add(new Settle(tag, held, outcome));
  }

  void refused(WarrenException reason) {
    refusal = reason;
  }

  void commit() {
    Confirms confirms = channel.connection.confirms;
    publishes.forEach(publish -> confirms.send(channel.publishing, publish, 0));
    dropPublishes();
    channel.await(confirms.whenDrained(), drained -> settle());
  }

  private void settle() {
    if (refusal != null) {
      throw ReplyCode.PRECONDITION_FAILED.error("partial tx completion: %s", refusal.getMessage());
    }
    settles.forEach(settle -> settle.held().delivery().settle(settle.outcome()));
    settles.clear();
    channel.await(channel.api.synced(), synced -> channel.reply(Method.TX_COMMIT_OK).end());
  }

  /** What was acked or rejected is unacked again. */
  void rollBack() {
    dropPublishes();
    settles.forEach(settle -> channel.unacked.restore(settle.tag(), settle.held()));
    settles.clear();
  }

  private void dropPublishes() {
    publishes.forEach(publish -> channel.connection.memory.release(publish.memoryBytes()));
    publishes.clear();
  }
}
