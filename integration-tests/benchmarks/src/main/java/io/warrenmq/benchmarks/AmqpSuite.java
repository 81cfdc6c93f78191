package io.warrenmq.benchmarks;

import io.quarkus.arc.Arc;
import io.warrenmq.runtime.Listeners;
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

  private interface Load {
    double run(Pipe.Opener client) throws Exception;
  }

  private record Work(String name, int ackEvery, Load load) {
    Trial on(String subject, Supplier<String> uri, String queueType) {
      return Trial.measuring(
              subject + ", " + name,
              at -> load.run(new AmqpClient(uri.get(), queueType, PREFETCH, ackEvery)))
          .withJvmOptions(HEAP);
    }

    Stream<Row> rows(String rabbitMq, double timesQuorum) {
      Trial warren =
          on("AMQP listener", AmqpSuite::warrensUri, "quorum")
              .insideQuarkus()
              .withJvmOptions(
                  HEAP, "-Dquarkus.warren.amqp.enabled=true", "-Dquarkus.warren.amqp.port=0");
      Row row = Row.of(warren.name(), "msg/s", warren.result());
      return Stream.of(
          row.beside("RabbitMQ quorum queue", on("quorum queue", () -> rabbitMq, "quorum").result())
              .atLeast(timesQuorum),
          row.beside(
                  "RabbitMQ classic queue", on("classic queue", () -> rabbitMq, "classic").result())
              .atLeast(1));
    }
  }

  /** It has rows only if the script has started the server. */
  static Suite suite() {
    String uri = System.getenv("BENCHMARK_RABBITMQ");
    return new Suite("amqp", uri == null ? List.of() : rows(uri));
  }

  private static List<Row> rows(String uri) {
    Load pipelined = client -> Workloads.pipelined(client, 1);
    return Stream.of(
            new Work("pipelined, an ack for 100", 100, pipelined).rows(uri, 4),
            new Work("pipelined, an ack for each", 1, pipelined).rows(uri, 2),
            new Work("one send at a time", 1, Workloads::oneAtATime).rows(uri, 2))
        .flatMap(rows -> rows)
        .toList();
  }

  private static String warrensUri() {
    return "amqp://127.0.0.1:" + Arc.requireContainer().select(Listeners.class).get().port("amqp");
  }
}
