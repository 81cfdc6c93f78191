package io.warrenmq.runtime.rabbitmq;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Connection;
import io.warrenmq.MessageState;
import io.warrenmq.QueueStats;
import io.warrenmq.UnknownQueueException;
import io.warrenmq.runtime.backend.Administration;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.policy.QueueDeletion;
import io.warrenmq.runtime.rabbitmq.connection.Channels;
import io.warrenmq.runtime.rabbitmq.connection.ReconnectingConnection;
import io.warrenmq.runtime.rabbitmq.consume.ConsumerChannels;
import io.warrenmq.runtime.rabbitmq.message.PublishTarget;
import io.warrenmq.runtime.rabbitmq.message.RabbitMessage;
import io.warrenmq.runtime.rabbitmq.message.Restrictions;
import io.warrenmq.runtime.rabbitmq.message.ServerNames;
import io.warrenmq.runtime.rabbitmq.publish.PendingPublish;
import io.warrenmq.runtime.rabbitmq.publish.Republisher;
import io.warrenmq.runtime.rabbitmq.topology.TopologyDeclarer;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;

/** Counts, redrives, purges and deletes, as far as AMQP allows. */
final class RabbitAdministration implements Administration {
  private static final long UNKNOWN = -1;
  private static final Duration UNKNOWN_AGE = Duration.ofSeconds(UNKNOWN);

  private final ReconnectingConnection connectionThread;
  private final TopologyDeclarer declarer;
  private final Republisher republisher;
  private final DeadLetterScanner deadLetters;
  private final Function<String, CompletableFuture<Void>> deleteTemporary;

  RabbitAdministration(
      ReconnectingConnection connectionThread,
      ConsumerChannels channels,
      TopologyDeclarer declarer,
      Republisher republisher,
      Function<String, CompletableFuture<Void>> deleteTemporary) {
    this.connectionThread = connectionThread;
    this.declarer = declarer;
    this.republisher = republisher;
    this.deadLetters = new DeadLetterScanner(channels.openerFor(connectionThread), declarer);
    this.deleteTemporary = deleteTemporary;
  }

  /** AMQP cannot list queues, so these are the ones that this instance has used. */
  @Override
  public CompletableFuture<List<QueueStats>> queues() {
    return connectionThread.call(
        connection -> {
          List<QueueStats> all = new ArrayList<>();
          for (String queue : declarer.queues()) {
            try {
              all.add(stats(connection, Destination.queue(queue)));
            } catch (UnknownQueueException deleted) {
              declarer.forget(queue);
            }
          }
          return all;
        });
  }

  @Override
  public CompletableFuture<QueueStats> stats(Destination destination) {
    return connectionThread.call(connection -> stats(connection, destination));
  }

  private QueueStats stats(Connection connection, Destination destination) throws IOException {
    Optional<AMQP.Queue.DeclareOk> counts = find(connection, destination);
    long dead =
        deadLetters.hasOwnQueue(destination)
            ? Channels.messageCount(connection, declarer.deadLetterQueue(destination))
            : UNKNOWN;
    return new QueueStats(
        destination.name(),
        counts.map(AMQP.Queue.DeclareOk::getMessageCount).orElse(0),
        UNKNOWN,
        UNKNOWN,
        dead,
        counts.map(AMQP.Queue.DeclareOk::getConsumerCount).orElse(0),
        UNKNOWN_AGE,
        false);
  }

  /** Throws if the destination does not exist. Empty for an exchange, which has no counts. */
  private Optional<AMQP.Queue.DeclareOk> find(Connection connection, Destination destination)
      throws IOException {
    ServerNames.check(destination);
    if (!destination.isQueue()) {
      declarer.require(connection, destination);
      return Optional.empty();
    }
    Optional<AMQP.Queue.DeclareOk> counts = Channels.queueCounts(connection, destination.name());
    if (counts.isEmpty()) {
      throw new UnknownQueueException("There is no " + destination + " on RabbitMQ");
    }
    return counts;
  }

  @Override
  public CompletableFuture<Long> redrive(Destination destination, long max) {
    return redrive(destination, max, message -> true);
  }

  @Override
  public CompletableFuture<Long> redrive(Destination destination, String id) {
    return redrive(destination, 1, message -> message.id().toString().equals(id));
  }

  private CompletableFuture<Long> redrive(
      Destination origin, long max, Predicate<RabbitMessage> chosen) {
    return connectionThread.call(
        connection -> {
          find(connection, origin);
          PublishTarget back = republisher.targetFor(origin);
          return deadLetters.take(
              connection,
              origin,
              max,
              chosen,
              dead -> republisher.publish(dead.redriven(), back, PendingPublish.Kind.SEND));
        });
  }

  @Override
  public CompletableFuture<Long> purge(Destination destination, MessageState state) {
    if (state != MessageState.READY && state != MessageState.DEAD) {
      return CompletableFuture.failedFuture(
          Restrictions.ABILITIES.refusal(
              "A purge of " + state + " messages", "Only READY and DEAD can be purged"));
    }
    return connectionThread.call(
        connection -> {
          boolean isQueue = find(connection, destination).isPresent();
          if (state == MessageState.READY) {
            return isQueue ? purge(connection, destination.name()) : 0;
          }
          if (deadLetters.hasOwnQueue(destination)) {
            return purge(connection, declarer.deadLetterQueue(destination));
          }
          return deadLetters.take(
              connection,
              destination,
              Long.MAX_VALUE,
              dead -> true,
              dead -> CompletableFuture.completedFuture(null));
        });
  }

  private static long purge(Connection connection, String queue) throws IOException {
    return Channels.queueCounts(connection, queue).isEmpty()
        ? 0
        : Channels.call(connection, channel -> channel.queuePurge(queue)).getMessageCount();
  }

  @Override
  public CompletableFuture<Void> delete(String queue) {
    if (declarer.temporaryNames().containsKey(queue)) {
      return deleteTemporary.apply(queue);
    }
    return connectionThread.execute(
        connection -> {
          int consumers =
              find(connection, Destination.queue(queue)).orElseThrow().getConsumerCount();
          for (String name : List.of(queue, ServerNames.suspectsOf(queue))) {
            if (QueueDeletion.onlyEmpties(false, declarer.isDeclared(queue), consumers > 0)) {
              purge(connection, name);
            } else {
              Channels.call(connection, channel -> channel.queueDelete(name));
              declarer.forget(name);
            }
          }
        });
  }
}
