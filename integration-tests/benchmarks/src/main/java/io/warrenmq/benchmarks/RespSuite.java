package io.warrenmq.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quarkus.arc.Arc;
import io.warrenmq.runtime.Listeners;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.Connection;

/**
 * The RESP listener beside Redis streams, both through Jedis. A producer sends batches on one
 * connection, and a worker takes and acks batches on another. Every write is synced on both.
 */
final class RespSuite {
  private static final int BATCHES_A_ROUND = 100;
  private static final int MAX_ROUND = 50_000;

  /** More than one worker takes in the longest warm-up and the measurement. */
  private static final int BACKLOG = 1_000_000;

  private RespSuite() {}

  /** How one server is asked. Each command still lacks its body, count or ids. */
  private record Dialect(String send, String take, String ack) {
    static final Dialect WARREN =
        new Dialect("ENQUEUE work", "DEQUEUE work COUNT %d WAIT 1000", "ACK work");

    /** Acked entries stay in the stream, which spares Redis their removal. */
    static final Dialect REDIS =
        new Dialect(
            "XADD work * body",
            "XREADGROUP GROUP workers one COUNT %d BLOCK 1000 STREAMS work >",
            "XACK work workers");

    /** Redis wraps its pairs of id and content in a list of streams. */
    List<?> messagesIn(List<?> reply) {
      return equals(WARREN) ? reply : (List<?>) ((List<?>) reply.get(0)).get(1);
    }
  }

  /** Gives messages a second. */
  private interface Load {
    double run(Dialect dialect, Connection producer, Connection worker);
  }

  /** It has rows only if the script has provided the server. */
  static Suite suite() {
    return new Suite(
        "resp",
        Redis.PROGRAM == null
            ? List.of()
            : List.of(
                row("batches of 1,000", inBatchesOf(1000)).atLeast(2),
                row("batches of 64", inBatchesOf(64)).atLeast(2),
                row("batches of 64 bodies of 16 KB", inBatchesOf(64, 16 << 10)).atLeast(1),
                row("one at a time", inBatchesOf(1)).atLeast(1),
                row("one worker draining one at a time", RespSuite::drain).atLeast(1)));
  }

  private static Row row(String name, Load load) {
    Trial warren =
        Trial.measuring(
                "RESP listener, " + name, at -> measure(warrensPort(), Dialect.WARREN, load))
            .insideQuarkus()
            .withJvmOptions(
                "-Xmx4g", "-Dquarkus.warren.resp.enabled=true", "-Dquarkus.warren.resp.port=0");
    Trial redis =
        Trial.measuring(
            "Redis streams, " + name,
            at -> {
              try (Redis server = new Redis(at);
                  Connection setup = connect(server.port)) {
                setup.executeCommand(command(words("XGROUP CREATE work workers $ MKSTREAM")));
                return measure(server.port, Dialect.REDIS, load);
              }
            });
    return Row.of(warren.name(), "msg/s", warren.result()).beside("Redis streams", redis.result());
  }

  private static int warrensPort() {
    return Arc.requireContainer().select(Listeners.class).get().port("resp");
  }

  private static double measure(int port, Dialect dialect, Load load) {
    try (Connection producer = connect(port);
        Connection worker = connect(port)) {
      return load.run(dialect, producer, worker);
    }
  }

  private static Load inBatchesOf(int batch) {
    return inBatchesOf(batch, Workloads.BODY_BYTES);
  }

  private static Load inBatchesOf(int batch, int bodyBytes) {
    byte[] body = Workloads.body(bodyBytes);
    int round = Math.min(MAX_ROUND, Math.max(1000, batch * BATCHES_A_ROUND));
    return (dialect, producer, worker) -> {
      Runnable sendAndDrain =
          () -> {
            CompletableFuture<Void> drained =
                CompletableFuture.runAsync(() -> work(worker, dialect, batch, round));
            produce(producer, dialect, body, batch, round);
            drained.join();
          };
      return Workloads.roundsPerSecond(sendAndDrain) * round;
    };
  }

  private static double drain(Dialect dialect, Connection producer, Connection worker) {
    int round = 500;
    produce(producer, dialect, Workloads.body(), 1000, BACKLOG);
    return Workloads.roundsPerSecond(() -> work(worker, dialect, 1, round)) * round;
  }

  private static void produce(
      Connection producer, Dialect dialect, byte[] body, int batch, int count) {
    CommandArguments send = command(words(dialect.send())).add(body);
    for (int sent = 0; sent < count; sent += batch) {
      for (int i = 0; i < batch; i++) {
        producer.sendCommand(send);
      }
      for (Object reply : producer.getMany(batch)) {
        if (!(reply instanceof byte[])) {
          throw new IllegalStateException("A send was answered with " + reply);
        }
      }
    }
  }

  private static void work(Connection worker, Dialect dialect, int batch, int count) {
    CommandArguments take = command(words(dialect.take().formatted(batch)));
    List<byte[]> ack = words(dialect.ack());
    for (int left = count; left > 0; ) {
      if (worker.executeCommand(take) instanceof List<?> reply && !reply.isEmpty()) {
        List<?> messages = dialect.messagesIn(reply);
        List<byte[]> words = new ArrayList<>(ack);
        messages.forEach(message -> words.add((byte[]) ((List<?>) message).get(0)));
        // Warren answers an ack of one id with OK.
        long acked = worker.executeCommand(command(words)) instanceof Long number ? number : 1;
        BareBroker.check("acked", acked, messages.size());
        left -= messages.size();
      }
    }
  }

  private static Connection connect(int port) {
    Connection connection = new Connection(Redis.HOST, port);
    connection.setSoTimeout(60_000);
    return connection;
  }

  private static List<byte[]> words(String line) {
    return Stream.of(line.split(" ")).map(word -> word.getBytes(UTF_8)).toList();
  }

  private static CommandArguments command(List<byte[]> words) {
    CommandArguments command = new CommandArguments(() -> words.get(0));
    words.subList(1, words.size()).forEach(command::add);
    return command;
  }
}
