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

  private final Republisher router;
  private volatile boolean stopped;

  DueMessageRouter(Republisher router) {
    super("queue " + Text.quote(DelayQueues.RELAY));
    this.router = router;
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
    DelayQueues.declareRelay(opened.channel());
    opened.consume(DelayQueues.RELAY, PREFETCH, this::arrive);
  }

  @Override
  void work(ConsumerChannel tap) throws IOException {
    tap.admitBacklog(!stopped);
  }

  private void arrive(ConsumerChannel.Arrival arrival) {
    if (StateHeaders.isUnreadable(arrival.properties())) {
      router.rejectUnreadable(arrival, DelayQueues.RELAY, Destination.queue(DelayQueues.UNMOVABLE));
    } else if (!stopped) {
      arrival.receipt().ackAfter(route(arrival));
    }
  }

  private CompletableFuture<Void> route(ConsumerChannel.Arrival arrival) {
    RabbitMessage parcel = arrival.parcel();
    return StateHeaders.addressOf(arrival.properties())
        .map(route -> router.forwardFromLadder(parcel, route))
        .orElseGet(
            () ->
                router.bury(
                    parcel.dead(
                        Destination.queue(DelayQueues.RELAY),
                        DeathReason.UNROUTABLE,
                        0,
                        "It names no destination"),
                    DelayQueues.UNMOVABLE));
  }
}
