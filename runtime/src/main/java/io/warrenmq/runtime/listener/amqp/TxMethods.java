package io.warrenmq.runtime.listener.amqp;

import io.warrenmq.WarrenException;
import io.warrenmq.runtime.backend.model.Outcome;
import io.warrenmq.runtime.listener.ConnectionMemory;
import io.warrenmq.runtime.listener.amqp.wire.Method;
import io.warrenmq.runtime.listener.amqp.wire.ReplyCode;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A channel's transaction. It buffers publishes, acks and nacks until the commit, and applies the
 * acks and nacks only once the publishes are on disk, so a crash in between can repeat work but
 * loses none.
 */
final class TxMethods {
  private record Settle(long tag, Unacked.Held held, Outcome outcome) {}

  private final AmqpChannel channel;
  private final ConnectionMemory memory;
  private final Confirms confirms;
  private final Unacked unacked;
  private final List<PublishedMessage> publishes = new ArrayList<>();
  private final List<Settle> settles = new ArrayList<>();
  private @Nullable WarrenException refusal;

  TxMethods(AmqpChannel channel, ConnectionMemory memory, Confirms confirms, Unacked unacked) {
    this.channel = channel;
    this.memory = memory;
    this.confirms = confirms;
    this.unacked = unacked;
  }

  void add(PublishedMessage publish) {
    memory.take(publish.memoryBytes());
    publishes.add(publish);
  }

  void add(long tag, Unacked.Held held, Outcome outcome) {
    settles.add(new Settle(tag, held, outcome));
  }

  void refused(WarrenException reason) {
    refusal = reason;
  }

  void commit(PublishMethods publishing) {
    publishes.forEach(publish -> confirms.send(publishing, publish, 0));
    dropPublishes();
    channel.await(confirms.whenDrained(), drained -> settle());
  }

  private void settle() {
    if (refusal != null) {
      throw ReplyCode.PRECONDITION_FAILED.error("partial tx completion: %s", refusal.getMessage());
    }
    settles.forEach(settle -> settle.held().delivery().settle(settle.outcome()));
    settles.clear();
    channel.awaitSync(() -> channel.reply(Method.TX_COMMIT_OK).end());
  }

  /** What was acked or rejected is unacked again. */
  void rollBack() {
    dropPublishes();
    settles.forEach(settle -> unacked.restore(settle.tag(), settle.held()));
    settles.clear();
  }

  private void dropPublishes() {
    publishes.forEach(publish -> memory.release(publish.memoryBytes()));
    publishes.clear();
  }
}
