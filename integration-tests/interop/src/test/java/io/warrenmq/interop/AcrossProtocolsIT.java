package io.warrenmq.interop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.GetResponse;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What Java, AMQP or RESP sends, the other two receive. */
@Tag("warren")
class AcrossProtocolsIT extends AmqpScenario {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String BODY = "grüße 你好";
  private static final String CONTENT_TYPE = "text/x-greeting";
  private static final int DELAY = 300;

  private Socket resp;
  private BufferedReader replies;

  @BeforeEach
  void connectOverResp() throws IOException {
    resp = new Socket(InetAddress.getLoopbackAddress(), WarrenApp.shared().respPort());
    replies = new BufferedReader(new InputStreamReader(resp.getInputStream(), UTF_8));
  }

  @AfterEach
  void closeResp() throws IOException {
    resp.close();
  }

  /** The lines of the reply that are no counts. */
  private List<String> command(int lines, String... words) throws IOException {
    StringBuilder request = new StringBuilder("*" + words.length + "\r\n");
    for (String word : words) {
      request.append("$%d\r\n%s\r\n".formatted(word.getBytes(UTF_8).length, word));
    }
    resp.getOutputStream().write(request.toString().getBytes(UTF_8));
    return replies.lines().filter(line -> !line.matches("[*$][0-9]+")).limit(lines).toList();
  }

  private String dequeue(String queue) throws IOException {
    return command(2, "DEQUEUE", queue, "WAIT", "60000").get(1);
  }

  private void sendInJava(String queue, Map<String, Object> headers, int delay) throws Exception {
    send(
        "java-orders",
        JSON.writeValueAsString(new JavaSide.Order(queue, BODY, CONTENT_TYPE, headers, delay)));
  }

  private JavaSide.Seen seenInJava() throws Exception {
    channel.queueDeclare("java-saw", true, false, false, null);
    return JSON.readValue(awaitMessage("java-saw", true).getBody(), JavaSide.Seen.class);
  }

  private static void assertDelayedSince(Instant sent) {
    assertThat(Instant.now()).isAfterOrEqualTo(sent.plusMillis(DELAY));
  }

  @Test
  void javaReceivesFromAmqp() throws Exception {
    BasicProperties properties =
        headers(Map.of("x-delay", DELAY, "tenant", "ü", "sizes", List.of(1, 2)));
    publish("", "to-java", properties.builder().contentType(CONTENT_TYPE).build(), BODY);
    assertThat(seenInJava())
        .isEqualTo(
            new JavaSide.Seen(
                BODY,
                CONTENT_TYPE,
                Map.of("x-delay", -DELAY, "tenant", "ü", "sizes", List.of(1, 2)),
                DELAY));
  }

  @Test
  void javaReceivesFromResp() throws Exception {
    command(1, "ENQUEUE", "to-java", BODY, "DELAY", Integer.toString(DELAY));
    assertThat(seenInJava()).isEqualTo(new JavaSide.Seen(BODY, null, Map.of(), DELAY));
  }

  @Test
  void amqpReceivesFromJava() throws Exception {
    String queue = queue();
    Instant sent = Instant.now();
    sendInJava(queue, Map.of("tenant", "ü", "size", 2), DELAY);
    GetResponse got = awaitMessage(queue, true);
    assertDelayedSince(sent);
    assertThat(text(got.getBody())).isEqualTo(BODY);
    assertThat(got.getProps().getContentType()).isEqualTo(CONTENT_TYPE);
    assertThat(new TreeMap<>(got.getProps().getHeaders())).hasToString("{size=2, tenant=ü}");
    assertThat(got.getProps().getDeliveryMode()).isEqualTo(2);
  }

  @Test
  void aJavaSendIsDelayedByItsXDelayHeader() throws Exception {
    String queue = queue();
    Instant sent = Instant.now();
    sendInJava(queue, Map.of("x-delay", DELAY), 0);
    assertThat(awaitMessage(queue, true).getProps().getHeaders())
        .containsEntry("x-delay", (long) -DELAY);
    assertDelayedSince(sent);
  }

  @Test
  void amqpReceivesFromRespWithTheSameId() throws Exception {
    String queue = name();
    Instant sent = Instant.now();
    String id = command(1, "ENQUEUE", queue, BODY, "DELAY", Integer.toString(DELAY)).get(0);
    channel.queueDeclare(queue, true, false, false, null);
    GetResponse got = awaitMessage(queue, true);
    assertDelayedSince(sent);
    assertThat(text(got.getBody())).isEqualTo(BODY);
    assertThat(got.getProps().getMessageId()).isEqualTo(id);
  }

  @Test
  void respReceivesFromJava() throws Exception {
    String queue = name();
    Instant sent = Instant.now();
    sendInJava(queue, Map.of(), DELAY);
    assertThat(dequeue(queue)).isEqualTo(BODY);
    assertDelayedSince(sent);
  }

  @Test
  void respReceivesFromAmqp() throws Exception {
    String exchange = exchange("x-delayed-message", Map.of("x-delayed-type", "fanout"));
    String queue = boundQueue(exchange, "");
    Instant sent = Instant.now();
    publish(exchange, "", headers(Map.of("x-delay", DELAY)), BODY);
    assertThat(dequeue(queue)).isEqualTo(BODY);
    assertDelayedSince(sent);
  }

  @Test
  void aChannelsQueueKeepsItsPolicyWhateverAClientDeclares() throws Exception {
    channel.queueDeclare("java-orders", true, false, false, Map.of("x-queue-type", "quorum"));
    assertChannelError(406, on -> on.queueDeclare("java-orders", false, false, false, null));
    send("java-orders", "no JSON");
    channel.queueDeclare("java-orders.dead", true, false, false, null);
    GetResponse dead = awaitMessage("java-orders.dead", true);
    assertThat(text(dead.getBody())).isEqualTo("no JSON");
    assertThat(dead.getProps().getHeaders().get("x-last-death-queue")).hasToString("java-orders");
  }

  @Test
  void aClientCannotMakeTheApplicationsDeadLetterQueueATransientOne() throws Exception {
    String queue = applicationsQueue();

    assertThat(
            assertChannelError(
                406, on -> on.queueDeclare(queue + ".dead", false, false, false, null)))
        .contains("durable");
  }

  @Test
  void deadLettersPassOverATransientQueueThatHadTheirQueuesNameFirst() throws Exception {
    String queue = name();
    channel.queueDeclare(queue + ".dead", false, true, false, null);
    sendInJava(queue, Map.of(), 0);
    patiently().ignoreExceptions().until(() -> connection.createChannel().messageCount(queue) == 1);

    channel.basicReject(awaitMessage(queue, false).getEnvelope().getDeliveryTag(), false);

    assertThat(channel.messageCount(queue)).isZero();
    assertThat(channel.messageCount(queue + ".dead")).isZero();
    assertThat(dequeue(queue + ".dead.dead")).isEqualTo(BODY);
  }

  @Test
  void respAcksEachCopyOfABroadcastThatMeetInOneQueue() throws Exception {
    String exchange = exchange("fanout");
    String dead = queue();
    for (int i = 0; i < 2; i++) {
      channel.queueBind(
          queue(
              Map.of(
                  "x-message-ttl",
                  0,
                  "x-dead-letter-exchange",
                  "",
                  "x-dead-letter-routing-key",
                  dead)),
          exchange,
          "");
    }
    publish(exchange, "", PLAIN, BODY);
    awaitReady(dead, 2);

    List<String> taken = command(4, "DEQUEUE", dead, "COUNT", "2");

    assertThat(taken.get(2)).isEqualTo(taken.get(0));
    assertThat(command(1, "ACK", dead, taken.get(0), taken.get(0), taken.get(0)))
        .containsExactly(":2");
    assertThat(command(1, "QLEN", dead)).containsExactly(":0");
  }

  @Test
  void whoeverFetchesAndNeverAcksIsRefusedBeforeTheHeapFills() throws Exception {
    String queue = applicationsQueue();
    int count = 40;
    for (int i = 0; i < count; i++) {
      send(queue, "x".repeat(1 << 20));
    }

    assertConnectionError(
        506,
        on -> {
          while (on.basicGet(queue, false) != null) {}
        });

    awaitReady(queue, count);
    String reply = "";
    for (int i = 0; i < count && !reply.startsWith("-"); i++) {
      reply = command(1, "DEQUEUE", queue, "NOWAIT").get(0);
      if (!reply.startsWith("-")) {
        assertThat(replies.lines().anyMatch(line -> line.startsWith("x"))).isTrue();
      }
    }
    assertThat(reply).startsWith("-ERR Unacked messages take all the memory");
    assertThat(command(1, "QDEL", queue)).containsExactly("+OK");
  }

  /** An empty queue with the application's policy. */
  private String applicationsQueue() throws Exception {
    String queue = name();
    sendInJava(queue, Map.of(), 0);
    String id = command(2, "DEQUEUE", queue, "WAIT", "60000").get(0);
    command(1, "ACK", queue, id);
    return queue;
  }
}
