package io.warrenmq.benchmarks;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.MessageProperties;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;

/**
 * The RabbitMQ back end beside Quarkus's own connector and the bare client. All three send
 * persistent messages with confirms to a quorum queue, and consume with a prefetch of 256.
 */
final class RabbitMqSuite {
  private static final String HEAP = "-Xmx2g";
  private static final int PREFETCH = 256;

  private RabbitMqSuite() {}

  /** It has rows only under {@code run-rabbitmq}, which starts the server. */
  static Suite suite() {
    String uri = System.getenv("BENCHMARK_RABBITMQ");
    return new Suite("rabbitmq", uri == null ? List.of() : rows(uri));
  }

  private static List<Row> rows(String uri) {
    String[] onRabbitMq = {
      HEAP, "-Dquarkus.warren.backend=rabbitmq", "-Dquarkus.warren.rabbitmq.uris=" + uri
    };
    Trial warren =
        pipelined("Warren on RabbitMQ", Channels.pipe("non-blocking"))
            .insideQuarkus()
            .withJvmOptions(onRabbitMq);
    Trial quarkus =
        pipelined("Quarkus's RabbitMQ connector", RabbitMqPeer.pipe())
            .insideQuarkus()
            .withJvmOptions(
                HEAP,
                "-Dpeer.enabled=true",
                "-Drabbitmq-host=127.0.0.1",
                "-Drabbitmq-port=" + URI.create(uri).getPort());
    Trial bare =
        pipelined("bare RabbitMQ client", handler -> bareClient(uri, handler)).withJvmOptions(HEAP);
    // One step short of 1.6 s, so that each message passes five levels of the ladder.
    Trial lateness =
        Trial.of(
                "lateness on RabbitMQ",
                (at, out) ->
                    Workloads.latency(
                        Channels.pipe("non-blocking"), 200, Duration.ofMillis(1550), out))
            .insideQuarkus()
            .withJvmOptions(onRabbitMq);
    return List.of(
        Row.of("connector, pipelined", "msg/s", warren.result())
            .beside("Quarkus's connector", quarkus.result())
            .atLeast(1),
        Row.of("connector, pipelined", "msg/s", warren.result())
            .beside("bare client", bare.result())
            .atLeast(0.8),
        Row.of("lateness of delays at 200/s, p99", "ms", lateness.figure("p99")).atMost(250));
  }

  private static Trial pipelined(String name, Pipe.Opener opener) {
    return Trial.measuring(name, at -> Workloads.pipelined(opener, 1));
  }

  /** One connection sends and another consumes, with an ack for each message. */
  private static Pipe bareClient(String uri, Consumer<byte[]> handler) throws Exception {
    ConnectionFactory factory = new ConnectionFactory();
    factory.setUri(uri);
    Channel in = factory.newConnection().createChannel();
    String queue =
        in.queueDeclare("bare", true, false, false, Map.of("x-queue-type", "quorum")).getQueue();
    in.basicQos(PREFETCH);
    in.basicConsume(
        queue,
        (consumer, message) -> {
          handler.accept(message.getBody());
          in.basicAck(message.getEnvelope().getDeliveryTag(), false);
        },
        consumer -> Pipe.failTrial(new IllegalStateException("The consumer was cancelled")));

    Channel out = factory.newConnection().createChannel();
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
