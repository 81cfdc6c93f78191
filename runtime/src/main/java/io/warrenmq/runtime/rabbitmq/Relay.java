package io.warrenmq.runtime.rabbitmq;

import com.rabbitmq.client.Connection;
import io.warrenmq.runtime.backend.DeathReason;
import io.warrenmq.runtime.backend.Destination;
import io.warrenmq.runtime.backend.Text;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;

/**
 * Routes what RabbitMQ cannot safely route from the ladder by itself: a message for an exchange,
 * one with a TTL or a priority, and one whose queue may be full or has gone. It also gets the sends
 * of a transaction whose process died. Every running instance takes a share.
 */
final class Relay extends Feed {
  private static final int PREFETCH = 256;

  private final Router router;
  private volatile boolean stopped;

  Relay(Router router) {
    super("queue " + Text.quote(Ladder.RELAY));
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
  void open(Connection connection, Tap opened) throws IOException {
    Ladder.declareRelay(opened.channel());
    opened.consume(Ladder.RELAY, PREFETCH, this::arrive);
  }

  @Override
  void work(Tap tap) throws IOException {
    tap.admitBacklog(!stopped);
  }

  private void arrive(Tap.Arrival arrival) {
    if (WireFormat.isUnreadable(arrival.properties())) {
      router.rejectUnreadable(arrival, Ladder.RELAY, Destination.queue(Ladder.UNMOVABLE));
    } else if (!stopped) {
      arrival.receipt().ackAfter(route(arrival));
    }
  }

  private CompletableFuture<Void> route(Tap.Arrival arrival) {
    Parcel parcel = arrival.parcel();
    return WireFormat.addressOf(arrival.properties())
        .map(route -> router.forwardFromLadder(parcel, route))
        .orElseGet(
            () ->
                router.bury(
                    parcel.dead(
                        Destination.queue(Ladder.RELAY),
                        DeathReason.UNROUTABLE,
                        0,
                        "It names no destination"),
                    Ladder.UNMOVABLE));
  }
}
