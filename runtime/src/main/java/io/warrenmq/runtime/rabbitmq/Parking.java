package io.warrenmq.runtime.rabbitmq;

import com.rabbitmq.client.Connection;
import io.warrenmq.runtime.backend.Confirm;
import io.warrenmq.runtime.backend.MessageId;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the sends of open transactions in a quorum queue of this instance, and holds them unacked.
 * A commit sends each on and then acks it, and a rollback only acks it. If the process dies,
 * RabbitMQ takes them back, they expire into the {@link Relay}, and they are delivered.
 */
final class Parking extends Feed {
  static final String PREFIX = "warren.transactions.";

  /** Time to reconnect and take a young message again, before it is delivered regardless. */
  private static final Duration GRACE = Duration.ofSeconds(10);

  /** When RabbitMQ removes the queue of an instance that died, which is long empty by then. */
  private static final Duration ABANDONED = Duration.ofDays(1);

  private final String queue = PREFIX + UUID.randomUUID();
  private final Consumers consumers;
  private final Publisher publisher;
  private final Map<MessageId, List<Tap.Receipt>> parked = new HashMap<>();
  private final List<Publish> beforeOpen = new ArrayList<>();
  private boolean open;

  Parking(Consumers consumers, Publisher publisher) {
    super("queue of open transactions");
    this.consumers = consumers;
    this.publisher = publisher;
  }

  /** The queue is made at the first call, so an application without transactions has none. */
  synchronized void park(Parcel parcel, Route route, Confirm confirm) {
    parked.put(parcel.id(), new ArrayList<>(1));
    Publish publish = new Publish(parcel, route, Publish.Kind.SEND, queue, confirm);
    if (open) {
      publisher.submit(publish);
      return;
    }
    beforeOpen.add(publish);
    if (beforeOpen.size() == 1) {
      var unused = consumers.open(this).whenComplete((done, failure) -> opened(failure));
    }
  }

  private synchronized void opened(@Nullable Throwable failure) {
    open = failure == null;
    List<Publish> publishes = List.copyOf(beforeOpen);
    beforeOpen.clear();
    for (Publish publish : publishes) {
      if (failure == null) {
        publisher.submit(publish);
      } else {
        publish.confirm.refused(Faults.asWarren(failure));
      }
    }
  }

  /** The message has been sent on or given up, so each parked copy, here or to come, is dropped. */
  synchronized void drop(MessageId id) {
    List<Tap.Receipt> copies = parked.remove(id);
    if (copies != null) {
      copies.forEach(Tap.Receipt::ack);
    }
  }

  @Override
  boolean isWanted() {
    return true;
  }

  @Override
  void open(Connection connection, Tap tap) throws IOException {
    Map<String, Object> arguments = QueueArguments.deadLetteringTo(Ladder.RELAY, null);
    arguments.put(QueueArguments.TTL, GRACE.toMillis());
    arguments.put("x-expires", ABANDONED.toMillis());
    tap.channel().queueDeclare(queue, true, false, false, arguments);
    tap.consume(queue, Tap.MAX_PREFETCH, this::hold);
  }

  private synchronized void hold(Tap.Arrival arrival) {
    List<Tap.Receipt> copies = parked.get(arrival.parcel().id());
    if (copies == null) {
      arrival.receipt().ack();
    } else {
      copies.add(arrival.receipt());
    }
  }

  /** At a graceful stop. The queue stays if a transaction is still open, as after a crash. */
  @Override
  void finish(Connection connection) throws IOException {
    boolean idle;
    synchronized (this) {
      idle = parked.isEmpty();
    }
    if (idle) {
      Catalog.onChannel(connection, channel -> channel.queueDelete(queue));
    }
  }
}
