package io.warrenmq.runtime.rabbitmq.consume;

import com.rabbitmq.client.Connection;
import io.warrenmq.runtime.backend.model.DeathReason;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.policy.Disposition;
import io.warrenmq.runtime.rabbitmq.message.RabbitMessage;
import io.warrenmq.runtime.rabbitmq.message.ServerNames;
import io.warrenmq.runtime.rabbitmq.message.StateHeaders;
import io.warrenmq.runtime.rabbitmq.publish.Republisher;
import io.warrenmq.runtime.rabbitmq.topology.DelayQueues;
import io.warrenmq.runtime.support.Text;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;

/**
 * Consumes the relay queue, and routes the due messages that RabbitMQ cannot safely route itself:
 * those for an exchange, those with a TTL or a priority, and those whose queue may be full or is
 * gone. It also gets the sends of a transaction whose process died. Every instance takes a share.
 */
public final class DueMessageRouter extends ReconnectingConsumer {
  private static final int PREFETCH = 256;
  private static final Disposition.DeadLetter NO_DESTINATION =
      new Disposition.DeadLetter(DeathReason.UNROUTABLE, 0, "It names no destination");

  private final Republisher republisher;
  private volatile boolean stopped;

  public DueMessageRouter(Republisher republisher) {
    super("queue " + Text.quote(ServerNames.RELAY));
    this.republisher = republisher;
  }

  /** What it has fetched and not begun to move goes back to the other instances. */
  public void stop() {
    stopped = true;
  }

  @Override
  protected boolean isWanted() {
    return !stopped;
  }

  @Override
  protected void open(Connection connection, ConsumerChannel opened) throws IOException {
    DelayQueues.declareRelay(opened.amqp());
    opened.consume(ServerNames.RELAY, PREFETCH, this::receive);
  }

  @Override
  protected void work(ConsumerChannel channel) throws IOException {
    channel.admitBacklog(!stopped);
  }

  private void receive(FetchedMessage fetched) {
    if (fetched.isUnreadable()) {
      republisher.logUnreadable(
          fetched.message(), ServerNames.RELAY, Destination.queue(ServerNames.RELAY_DEAD_LETTERS));
      fetched.ackHandle().reject();
    } else if (!stopped) {
      fetched.ackHandle().ackAfter(route(fetched));
    }
  }

  private CompletableFuture<Void> route(FetchedMessage fetched) {
    RabbitMessage message = fetched.message();
    return StateHeaders.addressOf(fetched.properties())
        .map(target -> republisher.forwardAfterDelay(message, target))
        .orElseGet(
            () ->
                republisher.toDeadLetterQueue(
                    message.dead(Destination.queue(ServerNames.RELAY), NO_DESTINATION),
                    ServerNames.RELAY_DEAD_LETTERS));
  }
}
