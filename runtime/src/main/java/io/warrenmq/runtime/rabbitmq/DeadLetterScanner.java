package io.warrenmq.runtime.rabbitmq;

import com.rabbitmq.client.Connection;
import io.warrenmq.runtime.backend.model.Death;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.policy.QueuePolicy;
import io.warrenmq.runtime.rabbitmq.connection.Channels;
import io.warrenmq.runtime.rabbitmq.connection.RabbitErrors;
import io.warrenmq.runtime.rabbitmq.connection.ReconnectingConnection;
import io.warrenmq.runtime.rabbitmq.consume.ConsumerChannel;
import io.warrenmq.runtime.rabbitmq.consume.FetchedMessage;
import io.warrenmq.runtime.rabbitmq.message.RabbitMessage;
import io.warrenmq.runtime.rabbitmq.topology.TopologyDeclarer;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Takes one queue's or exchange's dead letters out of their dead-letter queue. That queue may be
 * shared, and RabbitMQ shows only its head. So the search fetches each message in turn, holds those
 * that it does not want, and gives them back in their order at the end.
 */
final class DeadLetterScanner {
  /** How many copies may await their confirm. */
  private static final int BATCH = 64;

  private static final long BATCH_BYTES = 1 << 20;

  private final ReconnectingConnection.Call<ConsumerChannel> newChannel;
  private final TopologyDeclarer declarer;

  DeadLetterScanner(
      ReconnectingConnection.Call<ConsumerChannel> newChannel, TopologyDeclarer declarer) {
    this.newChannel = newChannel;
    this.declarer = declarer;
  }

  /** Whether no other known queue shares the origin's dead-letter queue. */
  boolean hasOwnQueue(Destination origin) {
    String own = origin.name() + QueuePolicy.DEAD_SUFFIX;
    return declarer.deadLetterQueue(origin).equals(own)
        && declarer.queues().stream()
            .map(Destination::queue)
            .noneMatch(
                other -> !other.equals(origin) && declarer.deadLetterQueue(other).equals(own));
  }

  /** Removes each chosen dead letter once its {@code action} has completed, and counts them. */
  long take(
      Connection connection,
      Destination origin,
      long max,
      Predicate<RabbitMessage> chosen,
      Function<RabbitMessage, CompletableFuture<Void>> action)
      throws IOException {
    String queue = declarer.deadLetterQueue(origin);
    // Stop at the present count, since a redriven message may be dead-lettered again meanwhile.
    int present = Channels.messageCount(connection, queue);
    ConsumerChannel channel = newChannel.run(connection);
    Map<ConsumerChannel.AckHandle, CompletableFuture<Void>> pending = new LinkedHashMap<>();
    long taken = 0;
    long pendingBytes = 0;
    try {
      FetchedMessage next;
      for (int seen = 0;
          seen < present && taken < max && (next = channel.get(queue)) != null;
          seen++) {
        if (belongs(next, origin) && chosen.test(next.message())) {
          pending.put(next.ackHandle(), action.apply(next.message()));
          taken++;
          pendingBytes += next.message().content().bytes();
        }
        if (pending.size() == BATCH || pendingBytes >= BATCH_BYTES) {
          settle(channel, pending);
          pendingBytes = 0;
        }
      }
      settle(channel, pending);
      return taken;
    } finally {
      channel.close();
    }
  }

  private boolean belongs(FetchedMessage fetched, Destination origin) {
    Death death = fetched.message().death();
    return !fetched.isUnreadable()
        && (death == null ? hasOwnQueue(origin) : death.origin().equals(origin));
  }

  /** Acks each message whose action succeeded, and only then throws a failure. */
  private static void settle(
      ConsumerChannel channel, Map<ConsumerChannel.AckHandle, CompletableFuture<Void>> pending)
      throws IOException {
    CompletableFuture<?>[] acked =
        pending.entrySet().stream()
            .map(entry -> entry.getValue().thenRun(entry.getKey()::ack))
            .toArray(CompletableFuture[]::new);
    pending.clear();
    RabbitErrors.join(CompletableFuture.allOf(acked));
    channel.flush();
  }
}
