package io.warrenmq.benchmarks;

import io.quarkus.arc.Arc;
import io.warrenmq.runtime.Listeners;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The AMQP listener beside RabbitMQ's quorum and classic queues, with the same client. Warren runs
 * in the client's JVM, and is reached over loopback as RabbitMQ is. A classic queue confirms
 * without a sync, which the other two do not.
 */
final class AmqpSuite {
  private static final String HEAP = "-Xmx2g";
  private static final int PREFETCH = 2000;

  private AmqpSuite() {}

  private record Work(String name, int ackEvery, Load load) {
    Trial on(String subject, Supplier<String> uri, String queueType) {
      return Trial.of(
              subject + ", " + name,
              (at, out) -> load.run(new AmqpClient(uri.get(), queueType, PREFETCH, ackEvery), out))
          .withJvmOptions(HEAP);
    }

    Trial onWarren() {
      return on("AMQP listener", AmqpSuite::warrensUri, "quorum")
          .insideQuarkus()
          .withJvmOptions(
              HEAP, "-Dquarkus.warren.amqp.enabled=true", "-Dquarkus.warren.amqp.port=0");
    }

    Row beside(String rabbitMq, String queueType, String figure) {
      boolean rate = figure.equals(Trial.RESULT);
      return Row.of(
              onWarren().name() + (rate ? "" : ", " + figure),
              rate ? "msg/s" : "ms",
              onWarren().figure(figure))
          .beside(
              "RabbitMQ " + queueType + " queue",
              on(queueType + " queue", () -> rabbitMq, queueType).figure(figure));
    }

    Stream<Row> rates(String rabbitMq, double timesQuorum) {
      return Stream.of(
          beside(rabbitMq, "quorum", Trial.RESULT).atLeast(timesQuorum),
          beside(rabbitMq, "classic", Trial.RESULT).atLeast(1));
    }

    Stream<Row> percentiles(String rabbitMq) {
      return Stream.of("p50", "p99", "p99.9").map(each -> beside(rabbitMq, "quorum", each));
    }
  }

  /** It has rows only if the script has started the server. */
  static Suite suite() {
    String uri = System.getenv("BENCHMARK_RABBITMQ");
    return new Suite("amqp", uri == null ? List.of() : rows(uri));
  }

  private static List<Row> rows(String uri) {
    Load pipelined = Load.pipelined(1, Workloads.BODY_BYTES);
    return Stream.of(
            new Work("pipelined, an ack for 100", 100, pipelined).rates(uri, 4),
            new Work("pipelined, an ack for each", 1, pipelined).rates(uri, 2),
            new Work("bodies of 16 KB", 1, Load.pipelined(1, 16 << 10)).rates(uri, 1),
            new Work("one send at a time", 1, Load.ONE_AT_A_TIME).rates(uri, 2),
            new Work("send to consumer at 1,000/s", 1, Load.steady(1000, Duration.ZERO))
                .percentiles(uri))
        .flatMap(rows -> rows)
        .toList();
  }

  private static String warrensUri() {
    return "amqp://127.0.0.1:" + Arc.requireContainer().select(Listeners.class).get().port("amqp");
  }
}
