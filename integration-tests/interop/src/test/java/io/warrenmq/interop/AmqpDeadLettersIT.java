package io.warrenmq.interop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import java.io.IOException;
import java.time.Instant;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AmqpDeadLettersIT extends AmqpScenario {
  private String dyingInto(String target, Map<String, Object> more) throws IOException {
    return queue(deadLettersTo(target, more));
  }

  private static Map<String, Object> deadLettersTo(String target, Map<String, Object> more) {
    Map<String, Object> arguments = new HashMap<>(more);
    arguments.put("x-dead-letter-exchange", "");
    arguments.put("x-dead-letter-routing-key", target);
    return arguments;
  }

  private static List<Map<?, ?>> deaths(GetResponse got) {
    return ((List<?>) got.getProps().getHeaders().get("x-death"))
        .stream().<Map<?, ?>>map(death -> (Map<?, ?>) death).toList();
  }

  private static List<String> story(GetResponse got) {
    return deaths(got).stream()
        .map(death -> death.get("queue") + " " + death.get("reason") + " " + death.get("count"))
        .toList();
  }

  private static String header(GetResponse got, String name) {
    return String.valueOf(got.getProps().getHeaders().get(name));
  }

  @Test
  void aTtlAndADeadLetterExchangeMakeADelay() throws Exception {
    String front = exchange("direct");
    String behind = exchange("topic");
    String work = boundQueue(behind, "#");
    String waiting = queue(Map.of("x-dead-letter-exchange", behind, "x-message-ttl", 600_000));
    channel.queueBind(waiting, front, "order");
    Instant sent = Instant.now();
    publish(front, "order", headers(Map.of("mine", 1)).builder().expiration("300").build(), "late");

    GetResponse got = awaitMessage(work, true);
    assertThat(Instant.now()).isAfter(sent.plusMillis(299));
    assertThat(got.getEnvelope().getExchange()).isEqualTo(behind);
    assertThat(got.getEnvelope().getRoutingKey()).isEqualTo("order");
    assertThat(got.getEnvelope().isRedeliver()).isFalse();
    assertThat(got.getProps().getExpiration()).isNull();
    Map<?, ?> death = deaths(got).get(0);
    assertThat(death.get("count")).isEqualTo(1L);
    assertThat((Date) death.remove("time")).isBetween(sent.minusSeconds(1), Instant.now());
    assertThat(new TreeMap<>(death))
        .hasToString(
            "{count=1, exchange=%s, original-expiration=300, queue=%s, reason=expired, routing-keys=[order]}",
            front, waiting);
    assertThat(got.getProps().getHeaders()).hasSize(8).containsEntry("mine", 1);
    for (String which : List.of("x-first-death-", "x-last-death-")) {
      assertThat(header(got, which + "queue")).isEqualTo(waiting);
      assertThat(header(got, which + "reason")).isEqualTo("expired");
      assertThat(header(got, which + "exchange")).isEqualTo(front);
    }
  }

  @Test
  void aRetryLoopCountsEachQueueAndReasonOnceNewestFirst() throws Exception {
    String work = name();
    String pause = dyingInto(work, Map.of("x-message-ttl", 10));
    channel.queueDeclare(work, true, false, false, deadLettersTo(pause, Map.of()));
    send(work, "job");
    for (int i = 0; i < 3; i++) {
      channel.basicReject(awaitMessage(work, false).getEnvelope().getDeliveryTag(), false);
    }
    GetResponse got = awaitMessage(work, true);
    assertThat(story(got)).containsExactly(pause + " expired 3", work + " rejected 3");
    assertThat(deaths(got).get(0).get("routing-keys")).hasToString("[" + pause + "]");
    assertThat(header(got, "x-first-death-reason")).isEqualTo("rejected");
    assertThat(header(got, "x-last-death-reason")).isEqualTo("expired");
  }

  @Test
  void theFirstDeathStaysWhenTheMessageDiesThereAgain() throws Exception {
    String work = name();
    String other = dyingInto(work, Map.of());
    channel.queueDeclare(work, true, false, false, deadLettersTo(other, Map.of()));
    send(work, "job");
    for (String queue : List.of(work, other, work)) {
      channel.basicReject(awaitMessage(queue, false).getEnvelope().getDeliveryTag(), false);
    }
    GetResponse got = awaitMessage(other, true);
    assertThat(story(got)).containsExactly(work + " rejected 2", other + " rejected 1");
    assertThat(header(got, "x-first-death-queue")).isEqualTo(work);
  }

  @Test
  void aCycleWithNoRejectionIsCut() throws Exception {
    String exchange = exchange("fanout");
    String witness = boundQueue(exchange, "");
    String looping = queue(Map.of("x-dead-letter-exchange", exchange, "x-message-ttl", 10));
    channel.queueBind(looping, exchange, "");
    send(looping, "round");
    awaitMessage(witness, true);
    new Inbox(channel, witness, true).assertQuiet();
    assertThat(drain(looping)).isEmpty();
  }

  @Test
  void aTtlOfZeroDeliversNowOrExpires() throws Exception {
    String dead = queue();
    String queue = dyingInto(dead, Map.of("x-message-ttl", 0));
    send(queue, "nobody listens");
    assertThat(text(awaitMessage(dead, true).getBody())).isEqualTo("nobody listens");
    publish("", dyingInto(dead, Map.of()), PLAIN.builder().expiration("0").build(), "its own");
    assertThat(text(awaitMessage(dead, true).getBody())).isEqualTo("its own");
    Inbox inbox = new Inbox(channel, queue, true);
    send(queue, "heard");
    assertThat(inbox.bodies(1)).containsExactly("heard");
  }

  @Test
  void aRequeueKeepsTheDeadline() throws Exception {
    String dead = queue();
    String queue = dyingInto(dead, Map.of("x-message-ttl", 1_000));
    Inbox inbox = new Inbox(channel, queue, false);
    send(queue, "held");
    long tag = inbox.take().getEnvelope().getDeliveryTag();
    dyingAfter(1_000);
    assertThat(channel.messageCount(dead)).isZero();
    channel.basicReject(tag, true);
    assertThat(story(awaitMessage(dead, true))).containsExactly(queue + " expired 1");
  }

  /** Waits that long by the server's clock. */
  private void dyingAfter(int millis) throws Exception {
    String bell = queue();
    send(dyingInto(bell, Map.of("x-message-ttl", millis)), "ring");
    awaitMessage(bell, true);
  }

  @Test
  void aFullQueueDropsItsOldestByCountOrByBytes() throws Exception {
    for (Map<String, Object> limit :
        List.<Map<String, Object>>of(
            Map.of("x-max-length", 2), Map.of("x-max-length-bytes", 2_500))) {
      String dead = queue();
      String queue = dyingInto(dead, limit);
      send(queue, "a".repeat(1_000), "b".repeat(1_000), "c".repeat(1_000));
      GetResponse dropped = awaitMessage(dead, true);
      assertThat(text(dropped.getBody())).startsWith("a");
      assertThat(story(dropped)).containsExactly(queue + " maxlen 1");
      assertThat(drain(queue)).map(body -> body.charAt(0)).containsExactly('b', 'c');
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"reject-publish", "reject-publish-dlx"})
  void aFullQueueThatRejectsNacksThePublisher(String overflow) throws Exception {
    String dead = queue();
    String queue = dyingInto(dead, Map.of("x-max-length", 1, "x-overflow", overflow));
    send(queue, "fits");
    channel.basicPublish("", queue, PLAIN, "refused".getBytes(UTF_8));
    assertThat(channel.waitForConfirms(PATIENCE.toMillis())).isFalse();
    assertThat(drain(queue)).containsExactly("fits");
    awaitReady(dead, overflow.endsWith("dlx") ? 1 : 0);
    send(queue, "fits again");
  }

  @Test
  void aDeliveryLimitCountsNacksAndClosedChannels() throws Exception {
    String dead = queue();
    String queue = dyingInto(dead, Map.of("x-queue-type", "quorum", "x-delivery-limit", 2));
    send(queue, "poison");
    channel.basicReject(awaitMessage(queue, false).getEnvelope().getDeliveryTag(), true);
    Channel leaving = connection.createChannel();
    assertThat(new Inbox(leaving, queue, false).take().getProperties().getHeaders())
        .containsEntry("x-delivery-count", 1L);
    leaving.close();
    GetResponse last = awaitMessage(queue, false);
    assertThat(last.getProps().getHeaders()).containsEntry("x-delivery-count", 2L);
    channel.basicReject(last.getEnvelope().getDeliveryTag(), true);
    assertThat(story(awaitMessage(dead, true))).containsExactly(queue + " delivery_limit 1");
  }

  @Test
  void withNowhereToGoADeadLetterIsDropped() throws Exception {
    for (String queue : List.of(queue(), queue(Map.of("x-dead-letter-exchange", name())))) {
      send(queue, "unwanted");
      channel.basicReject(channel.basicGet(queue, false).getEnvelope().getDeliveryTag(), false);
      assertThat(drain(queue)).isEmpty();
      assertChannelError(404, on -> on.queueDeclarePassive(queue + ".dead"));
    }
  }

  @Test
  void aDeadLetterKeepsItsCcAndBccKeysUnlessItsQueueNamesAKey() throws Exception {
    String exchange = exchange("direct");
    String copied = boundQueue(exchange, "cc");
    String hidden = boundQueue(exchange, "bcc");
    String named = boundQueue(exchange, "named");
    String keeping = queue(Map.of("x-dead-letter-exchange", exchange, "x-message-ttl", 0));
    String naming =
        queue(
            Map.of(
                "x-dead-letter-exchange",
                exchange,
                "x-message-ttl",
                0,
                "x-dead-letter-routing-key",
                "named"));
    Map<String, Object> keys = Map.of("CC", List.of("cc"), "BCC", List.of("bcc"));

    publish("", naming, headers(keys), "renamed");
    awaitMessage(named, true);
    publish("", keeping, headers(keys), "kept");

    assertThat(text(awaitMessage(copied, true).getBody())).isEqualTo("kept");
    GetResponse got = awaitMessage(hidden, true);
    assertThat(text(got.getBody())).isEqualTo("kept");
    assertThat(deaths(got).get(0).get("routing-keys")).hasToString("[" + keeping + ", cc]");
  }

  @Test
  void aMessageThatComesBackToAFullQueueIsItsOldest() throws Exception {
    String dead = queue();
    String queue = dyingInto(dead, Map.of("x-max-length", 1));
    send(queue, "a");
    long tag = channel.basicGet(queue, false).getEnvelope().getDeliveryTag();
    send(queue, "b");

    channel.basicNack(tag, false, true);

    assertThat(drain(queue)).containsExactly("b");
    assertThat(story(awaitMessage(dead, true))).containsExactly(queue + " maxlen 1");
  }

  @Test
  void whatAClosedChannelGivesBackCountsAgainstTheLengthToo() throws Exception {
    String queue = queue(Map.of("x-max-length", 1));
    Channel leaving = connection.createChannel();
    send(queue, "got");
    leaving.basicGet(queue, false);
    Inbox inbox = new Inbox(leaving, queue, false);
    send(queue, "older", "newer");
    inbox.bodies(2);

    leaving.close();

    patiently().until(() -> channel.consumerCount(queue) == 0 && channel.messageCount(queue) > 0);
    assertThat(drain(queue)).containsExactly("newer");
  }

  /** Gives the queue's one message back that often. */
  private void requeue(String queue, int times) throws IOException {
    for (int i = 0; i < times; i++) {
      channel.basicNack(awaitMessage(queue, false).getEnvelope().getDeliveryTag(), false, true);
    }
  }

  @Test
  void aQuorumQueueRedeliversTwentyTimesUnlessItsLimitSaysOtherwise() throws Exception {
    String dead = queue();
    String queue = dyingInto(dead, Map.of("x-queue-type", "quorum"));
    String unlimited = dyingInto(dead, Map.of("x-queue-type", "quorum", "x-delivery-limit", -1));
    send(queue, "poison");
    send(unlimited, "patient");

    requeue(unlimited, 25);
    requeue(queue, 21);

    assertThat(story(awaitMessage(dead, true))).containsExactly(queue + " delivery_limit 1");
    assertThat(text(awaitMessage(unlimited, true).getBody())).isEqualTo("patient");
  }

  @Test
  @Tag("warren")
  void theDefaultDeliveryLimitDropsNothing() throws Exception {
    String queue = queue(Map.of("x-queue-type", "quorum"));
    send(queue, "rejected", "poison");

    channel.basicReject(awaitMessage(queue, false).getEnvelope().getDeliveryTag(), false);
    requeue(queue, 21);

    patiently()
        .ignoreExceptions()
        .until(() -> connection.createChannel().messageCount(queue + ".dead") > 0);
    assertThat(drain(queue + ".dead")).containsExactly("poison");
    assertThat(drain(queue)).isEmpty();
  }
}
