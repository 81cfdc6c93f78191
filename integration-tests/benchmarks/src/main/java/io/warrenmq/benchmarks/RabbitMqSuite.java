package io.warrenmq.benchmarks;

import java.net.URI;
import java.time.Duration;
import java.util.List;

/**
 * The RabbitMQ back end beside Quarkus's own connector and the bare client. All three send
 * persistent messages with confirms to a quorum queue, and consume with a prefetch of 256.
 */
final class RabbitMqSuite {
  private static final String HEAP = "-Xmx2g";
  private static final int PREFETCH = 256;

  private RabbitMqSuite() {}

  /** It has rows only if the script has started the server. */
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
    Trial quarkus = quarkusConnector("non-blocking", uri);
    Trial bare =
        pipelined("bare RabbitMQ client", new AmqpClient(uri, "quorum", PREFETCH, 1))
            .withJvmOptions(HEAP);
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
        Row.of("embedded, non-blocking handler", "msg/s", ArtemisSuite.onChannel("non-blocking"))
            .beside("Quarkus's connector", quarkus.result())
            .atLeast(12),
        Row.of("embedded, blocking handler", "msg/s", ArtemisSuite.onChannel("blocking"))
            .beside("Quarkus's connector", quarkusConnector("blocking", uri).result())
            .atLeast(2),
        Row.of("on RabbitMQ, pipelined", "msg/s", warren.result())
            .beside("Quarkus's connector", quarkus.result())
            .atLeast(1),
        Row.of("on RabbitMQ, pipelined", "msg/s", warren.result())
            .beside("bare client", bare.result())
            .atLeast(0.8),
        Row.of("on RabbitMQ, lateness of delays at 200/s, p99", "ms", lateness.figure("p99"))
            .atMost(250));
  }

  /** Each has its own exchange, or the other's queue would store its messages too. */
  private static Trial quarkusConnector(String handler, String uri) {
    return pipelined("Quarkus's RabbitMQ connector, " + handler, RabbitMqPeer.pipe())
        .insideQuarkus()
        .withJvmOptions(
            HEAP,
            "-Dpeer." + handler + "=true",
            "-Dpeer.exchange=peer-" + handler,
            "-Drabbitmq-host=127.0.0.1",
            "-Drabbitmq-port=" + URI.create(uri).getPort());
  }

  private static Trial pipelined(String name, Pipe.Opener opener) {
    return Trial.measuring(name, at -> Workloads.pipelined(opener, 1));
  }
}
