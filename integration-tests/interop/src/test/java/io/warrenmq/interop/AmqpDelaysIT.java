package io.warrenmq.interop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import com.rabbitmq.client.Return;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("warren")
class AmqpDelaysIT extends AmqpScenario {
  private static final int HOUR = 3_600_000;

  private String delayedExchange(String type) throws IOException {
    return exchange("x-delayed-message", Map.of("x-delayed-type", type));
  }

  private static BasicProperties delay(Object millis) {
    return headers(Map.of("x-delay", millis));
  }

  @Test
  void thePluginsExchangeTakesAnyNumberAndShowsItNegated() throws Exception {
    String exchange = delayedExchange("direct");
    String queue = boundQueue(exchange, "key");
    for (Object millis :
        List.of((byte) 120, (short) 120, 120, 120L, 119.5f, 120.0, "120", " 120 ")) {
      Instant sent = Instant.now();
      publish(exchange, "key", delay(millis), "late");
      GetResponse got = awaitMessage(queue, true);
      assertThat(Instant.now()).isAfterOrEqualTo(sent.plusMillis(120));
      assertThat(got.getProps().getHeaders()).containsExactly(entry("x-delay", -120L));
      assertThat(got.getEnvelope().getExchange()).isEqualTo(exchange);
      assertThat(got.getEnvelope().getRoutingKey()).isEqualTo("key");
    }
  }

  @Test
  void onlyADelayAboveZeroWaitsAndOnePastThePluginsLimitDoesToo() throws Exception {
    String exchange = delayedExchange("fanout");
    String queue = boundQueue(exchange, "");
    publish(exchange, "", delay((1L << 32) + 1), "fifty days");
    publish(exchange, "", delay(0), "zero");
    publish(exchange, "", delay(-HOUR), "negative");
    publish(exchange, "", PLAIN, "missing");
    publish(exchange, "", delay(50), "short");
    awaitReady(queue, 4);
    assertThat(drain(queue)).containsExactly("zero", "negative", "missing", "short");
  }

  @Test
  void aDelayThatCannotBeKeptIsRefusedAndNotIgnored() throws Exception {
    String exchange = delayedExchange("fanout");
    for (Object bad : List.of("5s", "", true, Double.NaN, Long.MAX_VALUE, "9".repeat(400))) {
      assertThat(
              assertChannelError(406, on -> on.basicPublish(exchange, "", delay(bad), new byte[0])))
          .contains("x-delay");
    }
    assertChannelError(406, on -> on.exchangeDeclare(name(), "x-delayed-message"));
    assertChannelError(406, on -> on.exchangeDeclare(exchange, "fanout", true));
    assertChannelError(406, on -> on.exchangeBind(exchange, "amq.direct", "key"));
    assertChannelError(
        406,
        on -> on.exchangeDeclare(name(), "direct", true, false, Map.of("x-delayed-type", "odd")));
  }

  @Test
  void aMessageIsRoutedWhenDueWithNoFalseReturnAndNoEarlyCopy() throws Exception {
    String alternate = exchange("fanout");
    String strays = boundQueue(alternate, "");
    String exchange =
        exchange(
            "x-delayed-message",
            Map.of("x-delayed-type", "direct", "alternate-exchange", alternate));
    String queue = queue();
    List<Return> returns = new CopyOnWriteArrayList<>();
    channel.addReturnListener(returns::add);
    channel.basicPublish(exchange, "key", true, delay(HOUR), new byte[0]);
    channel.basicPublish(exchange, "key", true, delay(2_000), "bound later".getBytes(UTF_8));
    channel.queueBindNoWait(queue, exchange, "key", null);
    publish(exchange, "other", delay(10), "stray");
    assertThat(text(awaitMessage(queue, true).getBody())).isEqualTo("bound later");
    assertThat(drain(strays)).containsExactly("stray");
    assertThat(returns).isEmpty();
  }

  @Test
  void aMessageThatNoBindingMatchesWhenDueIsKept() throws Exception {
    String exchange = delayedExchange("direct");
    String dead = channel.queueDeclare(exchange + ".dead", true, false, false, null).getQueue();
    publish(exchange, "unbound", delay(10), "kept");
    assertThat(text(awaitMessage(dead, true).getBody())).isEqualTo("kept");
  }

  @Test
  void anArgumentMakesAPlainExchangeDelayAndKeepsItsType() throws Exception {
    for (Map<String, Object> arguments :
        List.<Map<String, Object>>of(
            Map.of("x-delayed-type", "direct"), Map.of("x-delayed-exchange", true))) {
      String exchange = exchange("fanout", arguments);
      String queue = boundQueue(exchange, "bound");
      publish(exchange, "other", delay(HOUR), "long");
      publish(exchange, "other", delay(10), "short");
      assertThat(text(awaitMessage(queue, true).getBody())).isEqualTo("short");
      assertThat(drain(queue)).isEmpty();
    }
  }

  @Test
  void anExchangeThatIsDeclaredAnewFollowsItsNewDeclaration() throws Exception {
    String exchange = exchange("fanout");
    String queue = boundQueue(exchange, "");
    publish(exchange, "", delay(HOUR), "only a header");
    Channel other = connect().createChannel();
    other.exchangeDelete(exchange);
    other.exchangeDeclare(exchange, "fanout", true, false, Map.of("x-delayed-exchange", true));
    other.queueBind(queue, exchange, "");
    publish(exchange, "", delay(HOUR), "a delay");
    assertThat(drain(queue)).containsExactly("only a header");
  }

  @Test
  void theConfiguredHeaderDelaysAnywhereAndXDelayDoesNot() throws Exception {
    String exchange = exchange("direct");
    String queue = boundQueue(exchange, "key");
    publish(exchange, "key", headers(Map.of("delay", HOUR)), "number");
    publish("", queue, headers(Map.of("delay", "3600000")), "text");
    publish("", queue, delay(HOUR), "only a header");
    publish(exchange, "key", headers(Map.of("delay", 10)), "short");
    awaitReady(queue, 2);
    assertThat(drain(queue)).containsExactly("only a header", "short");
  }

  @Test
  void aTtlCountsFromTheEndOfTheDelay() throws Exception {
    String exchange = delayedExchange("fanout");
    Inbox inbox = new Inbox(channel, boundQueue(exchange, ""), true);
    publish(exchange, "", delay(2_100).builder().expiration("2000").build(), "alive");
    assertThat(inbox.bodies(1)).containsExactly("alive");
  }

  @Test
  void aDelayedMessageKeepsItsCcAndBccKeys() throws Exception {
    String exchange = exchange("x-delayed-message", Map.of("x-delayed-type", "direct"));
    String copied = boundQueue(exchange, "cc");
    String hidden = boundQueue(exchange, "bcc");

    publish(
        exchange,
        "",
        headers(Map.of("x-delay", 50, "CC", List.of("cc"), "BCC", List.of("bcc"))),
        "a");

    assertThat(awaitMessage(copied, true).getEnvelope().getRoutingKey()).isEmpty();
    assertThat(awaitMessage(hidden, true).getProps().getHeaders())
        .containsOnlyKeys("x-delay", "CC");
  }
}
