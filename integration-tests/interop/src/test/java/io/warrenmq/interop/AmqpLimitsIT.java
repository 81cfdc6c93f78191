package io.warrenmq.interop;

import static io.warrenmq.interop.AmqpSocket.fields;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Warren's own limits, and where it differs from RabbitMQ on purpose. */
@Tag("warren")
class AmqpLimitsIT extends AmqpScenario {
  private static final byte[] NO_PROPERTIES = new byte[2];

  /** The entries of a table with this many levels. */
  private static byte[] nested(int levels) throws IOException {
    byte[] entries = new byte[0];
    for (int level = 1; level < levels; level++) {
      entries = fields("t", (byte) 'F', entries.length, entries);
    }
    return entries;
  }

  private static byte[] withHeaders(byte[] entries) throws IOException {
    return fields((short) 0x2000, entries.length, entries);
  }

  @Test
  void tablesNestSixteenDeepAndNoFurther() throws Exception {
    String queue = queue();
    try (AmqpSocket client = AmqpSocket.open(uri(), 0)) {
      client.startPublish(1, queue, 0, withHeaders(nested(16)));
      client.startPublish(1, queue, 0, withHeaders(nested(17)));
      assertThat(client.connectionCloseCode()).isEqualTo(502);
    }
    assertThat(drain(queue)).hasSize(1);
  }

  @Test
  void aLengthThatLiesIsRefusedBeforeItsBytesAreAwaited() throws Exception {
    try (AmqpSocket client = AmqpSocket.open(uri(), 0)) {
      client.startPublish(1, "queue", Long.MAX_VALUE, NO_PROPERTIES);
      assertThat(client.expect(20, 40).getShort()).isEqualTo((short) 406);
      client.method(2, 20, 10, "");
      client.expect(20, 11);
      client.startPublish(2, "queue", 0, withHeaders(fields("s", (byte) 'S', Integer.MAX_VALUE)));
      assertThat(client.connectionCloseCode()).isEqualTo(501);
    }
    try (AmqpSocket client = new AmqpSocket(uri())) {
      client.write(fields(AmqpSocket.PROTOCOL_HEADER, (byte) 1, (short) 0, 8193));
      client.expect(10, 10);
      assertThat(client.connectionCloseCode()).isEqualTo(501);
    }
  }

  @Test
  void nothingWorksBeforeTheLoginOrAfterARefusedOne() throws Exception {
    String queue = name();
    try (AmqpSocket client = new AmqpSocket(uri())) {
      client.write(AmqpSocket.PROTOCOL_HEADER);
      client.expect(10, 10);
      client.method(0, 10, 40, "/", "", (byte) 0);
      assertThat(client.connectionCloseCode()).isEqualTo(503);
      client.method(1, 20, 10, "");
      client.method(1, 50, 10, (short) 0, queue, (byte) 2, 0);
      client.method(0, 10, 51);
      assertThat(client.rest()).isEmpty();
    }
    assertChannelError(404, on -> on.queueDeclarePassive(queue));
  }

  @Test
  void channelsAreNumberedUpTo2047() throws Exception {
    try (AmqpSocket client = AmqpSocket.open(uri(), 0)) {
      client.method(2047, 20, 10, "");
      client.expect(20, 11);
      client.method(2048, 20, 10, "");
      assertThat(client.connectionCloseCode()).isEqualTo(530);
    }
  }

  @Test
  void unfinishedMessagesCostOnlyWhatHasComeAndThatIsBounded() throws Exception {
    try (AmqpSocket client = AmqpSocket.open(uri(), 0)) {
      for (int number = 2; number < 500; number++) {
        client.method(number, 20, 10, "");
        client.expect(20, 11);
        client.startPublish(number, "queue", 16 << 20, NO_PROPERTIES);
      }
      for (int number = 2; number < 500; number++) {
        client.frame(3, number, new byte[131_000]);
      }
      assertThat(client.connectionCloseCode()).isEqualTo(506);
    }
    send(queue(), "x".repeat(16 << 20));
  }

  @Test
  void anOpenTransactionIsBounded() throws Exception {
    assertConnectionError(
        506,
        on -> {
          on.txSelect();
          for (int i = 0; i < 50; i++) {
            on.basicPublish("", "queue", PLAIN, new byte[1 << 20]);
          }
        });
  }

  @Test
  void aConsumerThatNeverReadsHoldsUpNobodyAndLosesNothing() throws Exception {
    String queue = queue();
    int count = 4_000;
    Inbox healthy = new Inbox(connect().createChannel(), queue, true);
    try (AmqpSocket deaf = AmqpSocket.open(uri(), 0)) {
      deaf.consume(queue);
      for (int i = 0; i < count; i++) {
        channel.basicPublish("", queue, PLAIN, new byte[20_000]);
      }
      patiently().until(() -> healthy.deliveries.size() > count * 3 / 4);
    }
    patiently().until(() -> healthy.deliveries.size() == count);
  }

  @Test
  void aConsumerThatNeverReadsLargeMessagesHoldsUpNobodyEither() throws Exception {
    String queue = queue();
    int count = 60;
    Inbox healthy = new Inbox(connect().createChannel(), queue, true);
    try (AmqpSocket deaf = AmqpSocket.open(uri(), 0)) {
      deaf.consume(queue);
      for (int i = 0; i < count; i++) {
        publish("", queue, PLAIN, "x".repeat(1 << 20));
      }
      patiently().until(() -> healthy.deliveries.size() > count * 2 / 3);
    }
    patiently().until(() -> healthy.deliveries.size() == count);
  }

  @Test
  void aClientThatNeverReadsKeepsNoMemoryThroughConsumersThatItHasCancelled() throws Exception {
    String queue = queue();
    String done = queue();
    for (int i = 0; i < 30; i++) {
      send(queue, "x".repeat(1 << 20));
    }
    try (AmqpSocket deaf = AmqpSocket.open(uri(), 0)) {
      deaf.consume(queue);
      // More megabytes than the application's heap has.
      for (int i = 0; i < 1_000; i++) {
        deaf.method(1, 60, 20, (short) 0, queue, "brief", (byte) 8, 0);
        deaf.method(1, 50, 10, (short) 0, queue, (byte) 17, 0);
        deaf.method(1, 60, 30, "brief", (byte) 1);
      }
      deaf.startPublish(1, done, 0, NO_PROPERTIES);
      awaitMessage(done, true);
    }
    awaitReady(queue, 30);
  }

  @Test
  void aClientThatNeverReadsItsRepliesIsNoLongerReadFrom() throws Exception {
    String queue = queue();
    AtomicLong written = new AtomicLong();
    CompletableFuture<Throwable> writer;
    try (AmqpSocket deaf = AmqpSocket.open(uri(), 0)) {
      writer =
          CompletableFuture.supplyAsync(
              () ->
                  catchThrowable(
                      () -> {
                        while (written.addAndGet(100_000) < 200 << 20) {
                          // Mandatory and unroutable, so each comes back.
                          deaf.method(1, 60, 40, (short) 0, "", "nowhere", (byte) 1);
                          deaf.frame(2, 1, fields((short) 60, (short) 0, 100_000L, NO_PROPERTIES));
                          deaf.frame(3, 1, new byte[100_000]);
                        }
                      }));
      for (long seen = -1; seen != written.get(); Thread.sleep(500)) {
        seen = written.get();
      }
      assertThat(writer).isNotDone();
      send(queue, "others go on");
      assertThat(drain(queue)).hasSize(1);
    }
    assertThat(writer.join()).isInstanceOf(IOException.class);
  }

  @Test
  void aNameWithALineBreakStaysTextInRepliesAndInTheLog() throws Exception {
    String name = "a\r\nFORGED " + name();
    assertThat(assertChannelError(404, on -> on.queueDeclarePassive(name)))
        .doesNotContain("\r", "\n");
    channel.queueDeclare(name, true, false, false, null);
    send(name, "kept");
    assertThat(channel.basicGet(name, true).getEnvelope().getRoutingKey()).isEqualTo(name);
    ConnectionFactory factory = factory();
    factory.setVirtualHost(name);
    assertThatThrownBy(factory::newConnection).isInstanceOf(IOException.class);
    assertThat(WarrenApp.shared().log().lines().filter(line -> line.contains("FORGED")))
        .isNotEmpty()
        .allMatch(line -> line.contains("a\\u000d\\u000aFORGED"));
  }

  @Test
  void aLongReasonIsCutBetweenCharacters() throws Exception {
    assertThat(assertChannelError(404, on -> on.queueDeclarePassive("好".repeat(85)))).endsWith("好");
  }

  @Test
  void whatWarrenCannotDoIsRefused() throws Exception {
    String queue = queue();
    assertChannelError(
        406, on -> on.queueDeclare(name(), true, false, false, Map.of("x-queue-type", "stream")));
    assertChannelError(
        406, on -> on.queueBind(queue, "amq.match", "", Map.of("there", List.of(1))));
    try (AmqpSocket client = AmqpSocket.open(uri(), 0)) {
      client.method(1, 50, 10, (short) 0, new byte[] {1, (byte) 0xFF}, (byte) 2, 0);
      assertThat(client.connectionCloseCode()).isEqualTo(502);
    }
  }

  @Test
  void aMessageExpiresWhereverItStands() throws Exception {
    String queue = queue();
    send(queue, "stays");
    publish("", queue, PLAIN.builder().expiration("10").build(), "expires");
    awaitReady(queue, 1);
    assertThat(drain(queue)).containsExactly("stays");
  }

  @Test
  void everyExclusiveQueueEndsWithItsConnectionHoweverManyThereWere() throws Exception {
    Connection owner = connect();
    Channel declaring = owner.createChannel();
    List<String> kept = new ArrayList<>();
    for (int i = 0; i < 300; i++) {
      String queue = declaring.queueDeclare().getQueue();
      if (i % 50 == 0) {
        kept.add(queue);
      } else {
        declaring.queueDelete(queue);
      }
    }
    owner.close();
    for (String queue : kept) {
      assertChannelError(404, on -> on.queueDeclarePassive(queue));
    }
  }
}
