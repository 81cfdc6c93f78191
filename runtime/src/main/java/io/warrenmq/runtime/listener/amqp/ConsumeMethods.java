package io.warrenmq.runtime.listener.amqp;

import static io.warrenmq.runtime.support.Text.quote;

import io.warrenmq.InvalidValueException;
import io.warrenmq.runtime.backend.Subscription;
import io.warrenmq.runtime.backend.model.Destination;
import io.warrenmq.runtime.backend.model.Outcome;
import io.warrenmq.runtime.embedded.ListenerApi;
import io.warrenmq.runtime.embedded.records.QueueOptions;
import io.warrenmq.runtime.listener.amqp.topology.Arguments;
import io.warrenmq.runtime.listener.amqp.topology.ExclusiveQueues;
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
  private final Map<String, AmqpConsumer> byTag = new HashMap<>();
  private int consumerPrefetch;
  private int channelPrefetch;
  private @Nullable AmqpConsumer replyConsumer;

  ConsumeMethods(AmqpChannel channel) {
    this.channel = channel;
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

  /**
   * How many more unacked deliveries the channel's own limit allows. The broker knows the others.
   */
  int room() {
    return channelPrefetch == 0 ? Integer.MAX_VALUE : channelPrefetch - channel.unacked.size();
  }

  void roomFreed() {
    if (channelPrefetch > 0) {
      byTag.values().forEach(AmqpConsumer::schedule);
    }
  }

  private record Request(
      String tag, int priority, boolean noAck, boolean exclusive, boolean noWait) {}

  void consume(Fields in) {
    String queue = channel.queues.resolve(in.skip(2).shortString());
    String tag = in.shortString();
    Fields.Bits flags = in.bits();
    if (byTag.containsKey(tag)) {
      throw ReplyCode.NOT_ALLOWED.error("attempt to reuse consumer tag %s", quote(tag));
    }
    channel.connection.scheduler.checkRoomForConsumer();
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
      channel.queues.use(
          queue,
          declared -> subscribe(queue, QueueDeclareParser.countsDeliveries(declared), request));
    }
  }

  private static int priority(String queue, Table table) {
    long priority =
        new Arguments(Destination.queue(queue), table)
            .integer("x-priority", Long.MIN_VALUE, Long.MAX_VALUE)
            .orElse(0L);
    return (int) Math.max(Integer.MIN_VALUE, Math.min(Integer.MAX_VALUE, priority));
  }

  /** Direct reply-to is an exclusive queue that goes with its one consumer. */
  private void consumeReplies(Request request) {
    if (!request.noAck()) {
      throw ReplyCode.PRECONDITION_FAILED.error("reply consumer cannot acknowledge");
    }
    if (replyConsumer != null) {
      throw ReplyCode.PRECONDITION_FAILED.error("reply consumer already set");
    }
    String queue = ReservedNames.unique(ReservedNames.REPLY_TO + ".");
    ExclusiveQueues own = channel.connection.exclusiveQueues;
    QueueOptions options = QueueDeclareParser.read(queue, false, true, own.owner, Table.EMPTY);
    channel.await(
        channel.api.declareQueue(queue, options),
        made -> replyConsumer = subscribe(queue, false, request));
  }

  String replyQueue() {
    if (replyConsumer == null) {
      throw ReplyCode.PRECONDITION_FAILED.error("fast reply consumer does not exist");
    }
    return replyConsumer.queue;
  }

  private AmqpConsumer subscribe(String queue, boolean counted, Request request) {
    AmqpConsumer consumer =
        new AmqpConsumer(channel, queue, request.tag(), request.noAck(), counted);
    int prefetch = consumerPrefetch == 0 || request.noAck() ? Integer.MAX_VALUE : consumerPrefetch;
    channel.await(
        channel
            .api
            .consume(queue, prefetch, request.priority(), request.exclusive(), consumer)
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

  void queueDeleted(AmqpConsumer consumer) {
    if (consumer.equals(byTag.get(consumer.tag))) {
      remove(consumer);
      if (channel.connection.isOpen()
          && channel.connection.handshake.clientUnderstands("consumer_cancel_notify")) {
        channel.reply(Method.BASIC_CANCEL).shortString(consumer.tag).bit(true).end();
      }
    }
  }

  /** What it has been sent stays the channel's to settle. */
  private void remove(AmqpConsumer consumer) {
    byTag.remove(consumer.tag);
    consumer.stop(ListenerApi.RemoteSubscription::cancel);
    replyConsumer = consumer.equals(replyConsumer) ? null : replyConsumer;
  }

  void closeAll() {
    byTag.values().forEach(consumer -> consumer.stop(Subscription::close));
    byTag.clear();
  }

  void get(Fields in) {
    String queue = channel.queues.resolve(in.skip(2).shortString());
    boolean noAck = in.bits().get(0);
    channel.queues.use(
        queue, declared -> poll(queue, QueueDeclareParser.countsDeliveries(declared), noAck));
  }

  private void poll(String queue, boolean counted, boolean noAck) {
    channel.await(
        channel.api.poll(queue, 1),
        polled -> {
          if (polled.deliveries().isEmpty()) {
            channel.reply(Method.BASIC_GET_EMPTY).shortString("").end();
            return;
          }
          ListenerApi.RemoteDelivery delivery = polled.deliveries().get(0);
          if (!channel.connection.isOpen()) {
            delivery.settle(Outcome.RELEASE);
            return;
          }
          DeliveredMessage message = readOrRelease(delivery, counted);
          long tag = channel.unacked.claim(delivery, counted, noAck);
          if (tag == 0) {
            poll(queue, counted, noAck);
            return;
          }
          message.describe(channel.reply(Method.BASIC_GET_OK), tag).longInt(polled.left()).end();
          message.writeContent(channel);
        });
  }

  /** An unclaimed delivery has no lease, so nothing else would give it back. */
  private static DeliveredMessage readOrRelease(
      ListenerApi.RemoteDelivery delivery, boolean counted) {
    try {
      return new DeliveredMessage(delivery, counted);
    } catch (RuntimeException | Error e) {
      delivery.settle(Outcome.RELEASE);
      throw e;
    }
  }
}
