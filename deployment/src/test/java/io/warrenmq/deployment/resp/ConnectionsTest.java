package io.warrenmq.deployment.resp;

import static io.warrenmq.deployment.resp.Client.NIL;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.test.QuarkusUnitTest;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import redis.clients.jedis.AbstractPipeline;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.RedisProtocol;
import redis.clients.jedis.Response;
import redis.clients.jedis.commands.ProtocolCommand;

class ConnectionsTest extends RespApp {
  private static final int MAX_MESSAGE = 1 << 20;

  @RegisterExtension
  static final QuarkusUnitTest APP = listening("max-message-size=1M\nresp.dequeue-wait=1m");

  @Test
  void waitersAreServedInTurn() throws IOException {
    Client producer = connect();
    producer.call("ENQUEUE turns later DELAY 1000");
    List<Client> workers = List.of(connect(), connect(), connect());
    for (int i = 0; i < workers.size(); i++) {
      workers.get(i).send("DEQUEUE turns");
      awaitWaiters("turns", i + 1);
    }

    for (int i = 0; i < 9; i++) {
      Client worker = workers.get(i % 3);
      String id = producer.text("ENQUEUE turns " + i);
      assertThat(worker.read()).isEqualTo(List.of(id, "" + i));
      assertThat(worker.call("ACK turns " + id)).isEqualTo("+OK");
      worker.send("DEQUEUE turns");
      awaitWaiters("turns", 3);
    }
  }

  @Test
  void aWaiterIsWokenByTheFirstMessageOfANewQueueAndByANack() throws IOException {
    Client first = connect();
    Client second = connect();
    first.write("PING\r\nDEQUEUE fresh\r\n");
    first.read();
    String id = second.text("ENQUEUE fresh x");
    assertThat(first.read()).isEqualTo(List.of(id, "x"));

    second.send("DEQUEUE fresh");
    awaitWaiters("fresh", 1);
    first.call("NACK fresh " + id);
    assertThat(second.read()).isEqualTo(List.of(id, "x"));
  }

  @Test
  void aWaiterOutlivesTheDeletionOfItsQueue() throws IOException {
    Client worker = connect();
    Client operator = connect();
    operator.call("ENQUEUE phoenix later DELAY 1000");
    worker.send("DEQUEUE phoenix");
    awaitWaiters("phoenix", 1);

    assertThat(operator.call("QDEL phoenix")).isEqualTo("+OK");
    operator.call("ENQUEUE phoenix again");
    assertThat(Client.body(worker.read())).isEqualTo("again");
  }

  @Test
  void aWaiterThatHasDisconnectedTakesNothing() throws IOException {
    Client client = connect();
    client.call("ENQUEUE gone later DELAY 1000");
    try (Client worker = connect()) {
      worker.send("DEQUEUE gone");
      awaitWaiters("gone", 1);
    }
    awaitWaiters("gone", 0);

    client.call("ENQUEUE gone x");
    assertThat(client.dequeue("gone NOWAIT")).isEqualTo("x");
  }

  @Test
  void aPipelineIsAnsweredInOrderAndEachCommandSeesThoseBefore() throws IOException {
    Client client = connect();
    int count = 1500;
    String pipeline =
        IntStream.range(0, count)
            .mapToObj(i -> "ENQUEUE pipe " + i + "\r\nPING " + i + "\r\n")
            .collect(joining());
    client.write(pipeline + "QLEN pipe\r\n" + "DEQUEUE pipe NOWAIT\r\n".repeat(count + 2));

    List<Object> sent = client.read(2 * count);
    assertThat(client.read()).isEqualTo(":" + count);
    StringBuilder acks = new StringBuilder();
    for (int i = 0; i < count; i++) {
      assertThat(sent.get(2 * i + 1)).isEqualTo("" + i);
      assertThat(client.read()).isEqualTo(List.of(sent.get(2 * i), "" + i));
      acks.append("ACK pipe " + sent.get(2 * i) + "\r\n");
    }
    assertThat(client.read(2)).containsOnly(NIL);
    client.write(acks + "QLEN pipe\r\nQUIT\r\nENQUEUE pipe late\r\n");
    assertThat(client.rest()).isEqualTo("+OK\r\n".repeat(count) + ":0\r\n+OK\r\n");
    assertThat(connect().call("QLEN pipe")).isEqualTo(":0");
  }

  @Test
  void aScriptThatClosesItsSideStillGetsEveryReply() throws IOException {
    Client client = connect();
    client.write("ENQUEUE script 'two words'\n\nDEQUEUE script\nDEQUEUE script\nCOMMAND DOCS\n");
    client.socket.shutdownOutput();

    Object id = client.read();
    assertThat(client.read()).isEqualTo(List.of(id, "two words"));
    assertThat(client.rest()).isEqualTo("$-1\r\n*0\r\n");
  }

  @Test
  void aRedisLibraryWorksWithEitherProtocolVersionAndAnyBytes() {
    byte[] payload = new byte[MAX_MESSAGE];
    new Random(1).nextBytes(payload);
    for (RedisProtocol version : Arrays.asList(null, RedisProtocol.RESP2, RedisProtocol.RESP3)) {
      var config =
          DefaultJedisClientConfig.builder()
              .protocol(version)
              .clientName("worker")
              .timeoutMillis(60_000)
              .build();
      try (RedisClient redis =
              RedisClient.builder().hostAndPort("127.0.0.1", port()).clientConfig(config).build();
          AbstractPipeline pipeline = redis.pipelined()) {
        Response<Object> id = pipeline.sendCommand(command("ENQUEUE").add(payload));
        Response<Object> taken = pipeline.sendCommand(command("DEQUEUE"));
        Response<Object> none = pipeline.sendCommand(command("DEQUEUE").add("NOWAIT"));
        pipeline.sync();
        Response<Object> acked = pipeline.sendCommand(command("ACK").add((byte[]) id.get()));
        pipeline.sync();

        assertThat(((List<?>) taken.get()).toArray()).containsExactly(id.get(), payload);
        assertThat(none.get()).isNull();
        assertThat(acked.get()).isEqualTo("OK".getBytes(UTF_8));
        assertThat(redis.ping()).isEqualTo("PONG");
      }
    }
  }

  private static CommandArguments command(String name) {
    ProtocolCommand command = () -> name.getBytes(UTF_8);
    return new CommandArguments(command).add("library");
  }

  @Test
  void inputPastALimitGetsOneErrorAfterTheEarlierRepliesAndThenTheClose() throws IOException {
    List<List<String>> cases =
        List.of(
            List.of("*3\r\n$7\r\nENQUEUE\r\n$1\r\nq\r\n$1048577\r\n", "max-message-size"),
            List.of(Client.array("ENQUEUE", "q", "x".repeat(4 * MAX_MESSAGE)), "max-message-size"),
            List.of("*10001\r\n", "10000 arguments"),
            List.of("*1\r\n*1\r\n", "expected '$'"),
            List.of("*1\r\n$-5\r\n", "invalid length"),
            List.of("*2\r\n$4\r\nPING\r\n$5\r\nhéllo\r\n", "lengths count bytes"),
            List.of("x".repeat(70_000), "65536 bytes"),
            List.of("ENQUEUE q \"open\r\n", "unbalanced quotes"));
    for (List<String> each : cases) {
      Client client = connect();
      client.write("QLEN q\r\n" + each.get(0));

      assertThat(client.rest())
          .matches(":0\r\n-ERR Protocol error: [^\r\n]+\r\n")
          .contains(each.get(1));
    }
  }

  @Test
  void aWebPagesPostRunsNoCommand() throws IOException {
    Client browser = connect();
    browser.write("POST / HTTP/1.1\r\nHost: localhost\r\n\r\nENQUEUE web x\r\n");

    assertThat(browser.rest())
        .isEqualTo("-ERR Protocol error: this port speaks RESP, not HTTP\r\n");
    assertThat(connect().call("QLEN web")).isEqualTo(":0");
  }

  @Test
  void aClientThatDiesInMidCommandLeavesNothing() throws IOException {
    Client dying = connect();
    dying.write("*3\r\n$7\r\nENQUEUE\r\n$4\r\nhalf\r\n$900000\r\n" + "x".repeat(500_000));
    dying.socket.shutdownOutput();

    assertThat(dying.rest()).isEmpty();
    assertThat(connect().call("QLEN half")).isEqualTo(":0");
  }

  @Test
  void aClientThatNeverReadsIsNoLongerReadAndLosesNothing() throws IOException {
    String word = "x".repeat(8000);
    ByteBuffer ping = ByteBuffer.wrap(Client.array("PING", word).getBytes(UTF_8));
    int mostPings = 20_000;
    int pings = 0;
    try (SocketChannel deaf =
        SocketChannel.open(new InetSocketAddress(InetAddress.getLoopbackAddress(), port()))) {
      try (Selector writable = Selector.open()) {
        deaf.configureBlocking(false).register(writable, SelectionKey.OP_WRITE);
        while (pings < mostPings && writable.select(key -> {}, 500) > 0) {
          deaf.write(ping);
          if (!ping.hasRemaining()) {
            ping.rewind();
            pings++;
          }
        }
      }
      assertThat(pings).as("pings taken before the socket filled").isBetween(1, mostPings - 1);
      assertThat(connect().call("PING")).isEqualTo("+PONG");

      deaf.configureBlocking(true);
      assertThat(new Client(deaf.socket()).read(pings)).allMatch(word::equals);
    }
  }

  @Test
  void aThousandIdleConnectionsUseNoProcessorTime() throws Exception {
    List<Client> idle = new ArrayList<>();
    while (idle.size() < 1000) {
      Client client = connect();
      assertThat(client.call("PING")).isEqualTo("+PONG");
      idle.add(client);
    }

    Duration before = processorTime();
    Thread.sleep(1000);
    assertThat(processorTime().minus(before)).isLessThan(Duration.ofMillis(100));
    for (Client client : idle) {
      assertThat(client.call("PING")).isEqualTo("+PONG");
    }
  }

  private static Duration processorTime() {
    List<Thread> threads =
        Thread.getAllStackTraces().keySet().stream()
            .filter(thread -> thread.getName().matches("(vert.x-eventloop|warren).*"))
            .toList();
    assertThat(threads).anyMatch(thread -> thread.getName().startsWith("vert.x-eventloop"));
    return Duration.ofNanos(
        threads.stream()
            .mapToLong(
                thread -> ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.getId()))
            .sum());
  }
}
