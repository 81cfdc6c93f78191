package io.warrenmq.runtime.rabbitmq;

import com.rabbitmq.client.Connection;
import io.warrenmq.runtime.backend.model.DeathReason;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.support.Text;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;

/**
 * Routes what RabbitMQ cannot safely route from the ladder by itself: a message for an exchange,
 * one with a TTL or a priority, and one whose queue may be full or has gone. It also gets the sends
 * of a transaction whose process died. Every running instance takes a share.
 */
final class DueMessageRouter extends ReconnectingConsumer {
  private static final int PREFETCH = 256;

  private final Republisher republisher;
  private volatile boolean stopped;

  DueMessageRouter(Republisher republisher) {
    super("queue " + Text.quote(DelayQueues.RELAY));
    this.republisher = republisher;
  }

  /** What it has fetched and not begun to move goes back to the other instances. */
  void stop() {
    stopped = true;
  }

  @Override
  boolean isWanted() {
    return !stopped;
  }

  @Override
  void open(Connection connection, ConsumerChannel opened) throws IOException {
    DelayQueues.declareRelay(opened.amqp());
    opened.consume(DelayQueues.RELAY, PREFETCH, this::receive);
  }

  @Override
  void work(ConsumerChannel channel) throws IOException {
    channel.admitBacklog(!stopped);
  }

  private void receive(ConsumerChannel.FetchedMessage fetched) {
    if (StateHeaders.isUnreadable(fetched.properties())) {
      republisher.rejectUnreadable(
          fetched, DelayQueues.RELAY, Destination.queue(DelayQueues.RELAY_DEAD_LETTERS));
    } else if (!stopped) {
      fetched.ackHandle().ackAfter(route(fetched));
    }
  }

  private CompletableFuture<Void> route(ConsumerChannel.FetchedMessage fetched) {
    RabbitMessage message = fetched.message();
    return StateHeaders.addressOf(fetched.properties())
        .map(target -> republisher.forwardAfterDelay(message, target))
        .orElseGet(
            () ->
                republisher.toDeadLetterQueue(
                    message.dead(
                        Destination.queue(DelayQueues.RELAY),
                        DeathReason.UNROUTABLE,
                        0,
                        "It names no destination"),
                    DelayQueues.RELAY_DEAD_LETTERS));
  }
}
