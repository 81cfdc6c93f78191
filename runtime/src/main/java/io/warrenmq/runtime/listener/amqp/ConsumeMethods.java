package io.warrenmq.runtime.listener.amqp;

import static io.warrenmq.runtime.support.Text.quote;

import io.warrenmq.InvalidValueException;
import io.warrenmq.runtime.backend.Subscription;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Outcome;
import io.warrenmq.runtime.embedded.ListenerApi;
import io.warrenmq.runtime.embedded.delivery.RemoteDelivery;
import io.warrenmq.runtime.embedded.delivery.RemoteSubscription;
import io.warrenmq.runtime.listener.amqp.topology.ArgumentReader;
import io.warrenmq.runtime.listener.amqp.topology.QueueDeclareParser;
import io.warrenmq.runtime.listener.amqp.topology.ReservedNames;
import io.warrenmq.runtime.listener.amqp.wire.Fields;
import io.warrenmq.runtime.listener.amqp.wire.Method;
import io.warrenmq.runtime.listener.amqp.wire.ReplyCode;
import io.warrenmq.runtime.listener.amqp.wire.Table;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One channel's consumers, and {@code basic.get}. */
final class ConsumeMethods {
  private final AmqpChannel channel;
  private final AmqpConnection connection;
  private final ListenerApi api;
  private final QueueMethods queues;
  private final Unacked unacked;
  private final Map<String, AmqpConsumer> byTag = new HashMap<>();
  private int consumerPrefetch;
  private int channelPrefetch;
  private @Nullable AmqpConsumer replyConsumer;

  ConsumeMethods(
      AmqpChannel channel,
      AmqpConnection connection,
      ListenerApi api,
      QueueMethods queues,
      Unacked unacked) {
    this.channel = channel;
    this.connection = connection;
    this.api = api;
    this.queues = queues;
    this.unacked = unacked;
  }

  void qos(Fields in) {
    long bytes = in.longInt();
    if (bytes != 0) {
      throw ReplyCode.NOT_IMPLEMENTED.error("prefetch_size!=0 (%d)", bytes);
    }
    int count = in.shortInt();
    if (in.bits().get(0)) {
      channelPrefetch = count;
      byTag.values().forEach(AmqpConsumer::schedule);
    } else {
      consumerPrefetch = count;
    }
    channel.reply(Method.BASIC_QOS_OK).end();
  }

  /** What is left of the channel's prefetch. The broker enforces each consumer's own. */
  int room() {
    return channelPrefetch == 0 ? Integer.MAX_VALUE : channelPrefetch - unacked.size();
  }

  void roomFreed() {
    if (channelPrefetch > 0) {
      byTag.values().forEach(AmqpConsumer::schedule);
    }
  }

  record Request(String tag, int priority, boolean noAck, boolean exclusive, boolean noWait) {}

  void consume(Fields in) {
    String queue = queues.resolve(in.skip(2).shortString());
    String tag = in.shortString();
    Fields.Bits flags = in.bits();
    if (byTag.containsKey(tag)) {
      throw ReplyCode.NOT_ALLOWED.error("attempt to reuse consumer tag %s", quote(tag));
    }
    connection.scheduler.checkRoomForConsumer();
    Request request =
        new Request(
            tag.isEmpty() ? ReservedNames.unique("amq.ctag-") : tag,
            priority(queue, in.table()),
            flags.get(1),
            flags.get(2),
            flags.get(3));
    if (queue.equals(ReservedNames.REPLY_TO)) {
      consumeReplies(request);
    } else {
      queues.use(
          queue,
          declared -> subscribe(queue, QueueDeclareParser.countsDeliveries(declared), request));
    }
  }

  private static int priority(String queue, Table table) {
    long priority =
        new ArgumentReader(Destination.queue(queue), table)
            .integer("x-priority", Long.MIN_VALUE, Long.MAX_VALUE)
            .orElse(0L);
    return (int) Math.max(Integer.MIN_VALUE, Math.min(Integer.MAX_VALUE, priority));
  }

  /** Direct reply-to is an exclusive queue that is deleted with its one consumer. */
  private void consumeReplies(Request request) {
    if (!request.noAck()) {
      throw ReplyCode.PRECONDITION_FAILED.error("reply consumer cannot acknowledge");
    }
    if (replyConsumer != null) {
      throw ReplyCode.PRECONDITION_FAILED.error("reply consumer already set");
    }
    queues.declareReplyQueue(queue -> replyConsumer = subscribe(queue, false, request));
  }

  String replyQueue() {
    if (replyConsumer == null) {
      throw ReplyCode.PRECONDITION_FAILED.error("fast reply consumer does not exist");
    }
    return replyConsumer.queue;
  }

  private AmqpConsumer subscribe(String queue, boolean counted, Request request) {
    AmqpConsumer consumer = new AmqpConsumer(this, connection, queue, request, counted);
    int prefetch = consumerPrefetch == 0 || request.noAck() ? Integer.MAX_VALUE : consumerPrefetch;
    channel.await(
        api.consume(queue, prefetch, request.priority(), request.exclusive(), consumer)
            .exceptionallyCompose(
                failure -> CompletableFuture.failedFuture(refusal(queue, failure))),
        subscription -> {
          byTag.put(request.tag(), consumer);
          consumer.start(subscription);
          if (!request.noWait()) {
            channel.reply(Method.BASIC_CONSUME_OK).shortString(request.tag()).end();
          }
        });
    return consumer;
  }

  private static Throwable refusal(String queue, Throwable failure) {
    return failure instanceof InvalidValueException
        ? ReplyCode.ACCESS_REFUSED.error("queue %s in vhost '/' in exclusive use", quote(queue))
        : failure;
  }

  void cancel(Fields in) {
    String tag = in.shortString();
    boolean noWait = in.bits().get(0);
    AmqpConsumer consumer = byTag.get(tag);
    if (consumer != null) {
      remove(consumer);
    }
    if (!noWait) {
      channel.reply(Method.BASIC_CANCEL_OK).shortString(tag).end();
    }
  }

  /** Any thread may call it. */
  void queueDeleted(AmqpConsumer consumer) {
    connection.betweenFrames(() -> cancelByServer(consumer));
  }

  private void cancelByServer(AmqpConsumer consumer) {
    if (consumer.equals(byTag.get(consumer.tag))) {
      remove(consumer);
      if (connection.isOpen() && connection.handshake.clientUnderstands("consumer_cancel_notify")) {
        channel.reply(Method.BASIC_CANCEL).shortString(consumer.tag).bit(true).end();
      }
    }
  }

  void deliver(AmqpConsumer to, RemoteDelivery delivery) {
    DeliveredMessage message = new DeliveredMessage(delivery, to.counted);
    long tag = unacked.claim(delivery, to.counted, to.noAck);
    if (tag != 0) {
      message.describe(channel.reply(Method.BASIC_DELIVER).shortString(to.tag), tag).end();
      channel.content(message.properties, message.body());
    }
  }

  /** The consumer's unacked deliveries stay with the channel, which can still settle them. */
  private void remove(AmqpConsumer consumer) {
    byTag.remove(consumer.tag);
    consumer.stop(RemoteSubscription::cancel);
    replyConsumer = consumer.equals(replyConsumer) ? null : replyConsumer;
  }

  void closeAll() {
    byTag.values().forEach(consumer -> consumer.stop(Subscription::close));
    byTag.clear();
  }

  void get(Fields in) {
    String queue = queues.resolve(in.skip(2).shortString());
    boolean noAck = in.bits().get(0);
    queues.use(
        queue, declared -> poll(queue, QueueDeclareParser.countsDeliveries(declared), noAck));
  }

  private void poll(String queue, boolean counted, boolean noAck) {
    channel.await(
        api.poll(queue, 1),
        polled -> {
          if (polled.deliveries().isEmpty()) {
            channel.reply(Method.BASIC_GET_EMPTY).shortString("").end();
            return;
          }
          RemoteDelivery delivery = polled.deliveries().get(0);
          if (!connection.isOpen()) {
            delivery.settle(Outcome.RELEASE);
            return;
          }
          DeliveredMessage message = readOrRelease(delivery, counted);
          long tag = unacked.claim(delivery, counted, noAck);
          if (tag == 0) {
            poll(queue, counted, noAck);
            return;
          }
          message.describe(channel.reply(Method.BASIC_GET_OK), tag).longInt(polled.left()).end();
          channel.content(message.properties, message.body());
        });
  }

  /** An unclaimed delivery has no lease to lapse, so nothing else would requeue it. */
  private static DeliveredMessage readOrRelease(RemoteDelivery delivery, boolean counted) {
    try {
      return new DeliveredMessage(delivery, counted);
    } catch (RuntimeException | Error e) {
      delivery.settle(Outcome.RELEASE);
      throw e;
    }
  }
}
