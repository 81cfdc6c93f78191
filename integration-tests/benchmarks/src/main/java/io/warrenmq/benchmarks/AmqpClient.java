package io.warrenmq.benchmarks;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.MessageProperties;
import java.io.IOException;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;

/**
 * RabbitMQ's Java client on a new durable queue. One connection sends persistent messages with
 * confirms, and another consumes.
 *
 * @param ackEvery one ack covers this many messages
 */
record AmqpClient(String uri, String queueType, int prefetch, int ackEvery) implements Pipe.Opener {
  @Override
  public Pipe open(Consumer<byte[]> handler) throws Exception {
    ConnectionFactory factory = new ConnectionFactory();
    factory.setUri(uri);
    Channel in = factory.newConnection().createChannel();
    String queue = "bare-" + UUID.randomUUID();
    in.queueDeclare(queue, true, false, false, Map.of("x-queue-type", queueType));
    in.basicQos(prefetch);
    in.basicConsume(
        queue,
        (consumer, message) -> {
          handler.accept(message.getBody());
          long tag = message.getEnvelope().getDeliveryTag();
          if (tag % ackEvery == 0) {
            in.basicAck(tag, ackEvery > 1);
          }
        },
        consumer -> Pipe.failTrial(new IllegalStateException("The consumer was cancelled")));
    return publisher(factory.newConnection().createChannel(), queue);
  }

  private static Pipe publisher(Channel out, String queue) throws IOException {
    ConcurrentNavigableMap<Long, Runnable> unconfirmed = new ConcurrentSkipListMap<>();
    out.confirmSelect();
    out.addConfirmListener(
        (number, andEarlier) -> {
          var confirmed = unconfirmed.subMap(andEarlier ? 0 : number, true, number, true);
          confirmed.values().forEach(Runnable::run);
          confirmed.clear();
        },
        (number, andEarlier) -> Pipe.failTrial(new IllegalStateException("A send was refused")));
    return (body, delay, confirmed) -> {
      unconfirmed.put(out.getNextPublishSeqNo(), confirmed);
      try {
        out.basicPublish("", queue, true, MessageProperties.MINIMAL_PERSISTENT_BASIC, body);
      } catch (IOException e) {
        Pipe.failTrial(e);
      }
    };
  }
}
